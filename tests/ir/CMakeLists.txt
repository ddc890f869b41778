add_executable(weft-opt weft_opt.cpp)
target_link_libraries(weft-opt PRIVATE weft_passes)

# NAME.ll goes through the pass NAME, and FileCheck holds the result to the file's CHECK lines.
file(GLOB cases CONFIGURE_DEPENDS *.ll)
foreach(case IN LISTS cases)
  cmake_path(GET case STEM LAST_ONLY name)
  cmake_path(GET case STEM pass)
  add_test(NAME ir.${name}
    COMMAND bash -o pipefail -c [["$1" "$2" "$3" | "$4" "$3"]] - $<TARGET_FILE:weft-opt> ${pass} ${case}
            ${WEFT_LLVM_BIN}/FileCheck)
endforeach()
