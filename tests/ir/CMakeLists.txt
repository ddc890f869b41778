add_executable(weft-opt weft_opt.cpp)
target_link_libraries(weft-opt PRIVATE weft_passes)

# Each .ll file says on its RUN lines which passes it goes through, and FileCheck holds the result to its CHECK lines.
find_program(WEFT_LIT NAMES lit lit.py HINTS ${WEFT_LLVM_BIN} ${WEFT_LLVM_BIN}/../build/utils/lit REQUIRED)
add_test(NAME ir COMMAND python3 -B ${WEFT_LIT} --verbose --workers 1 ${CMAKE_CURRENT_SOURCE_DIR}
  --path $<TARGET_FILE_DIR:weft-opt> --path ${WEFT_LLVM_BIN} --param output=${CMAKE_CURRENT_BINARY_DIR})
