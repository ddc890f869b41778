add_executable(weft-opt weft_opt.cpp)
target_link_libraries(weft-opt PRIVATE weft_passes)
list(GET WEFT_CPU_LEVELS 1 usual_cpu)
target_compile_definitions(weft-opt PRIVATE USUAL_CPU="${usual_cpu}")

# Each .ll file says on its RUN lines which passes it goes through, and FileCheck holds the result to its CHECK lines.
find_program(WEFT_LIT NAMES lit lit.py HINTS ${WEFT_LLVM_BIN} ${WEFT_LLVM_BIN}/../build/utils/lit REQUIRED)
find_program(WEFT_FILECHECK FileCheck HINTS ${WEFT_LLVM_BIN} ${WEFT_LLVM_PREFIX}/libexec/llvm REQUIRED)
cmake_path(GET WEFT_FILECHECK PARENT_PATH checkers)
add_test(NAME ir COMMAND python3 -B ${WEFT_LIT} --verbose --workers 1 ${CMAKE_CURRENT_SOURCE_DIR}
  --path $<TARGET_FILE_DIR:weft-opt> --path ${checkers} --param output=${CMAKE_CURRENT_BINARY_DIR}
  --param back_end=${WEFT_BACK_END})
