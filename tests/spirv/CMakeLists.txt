add_library(weft_spirv_tools STATIC modules.cpp)
target_link_libraries(weft_spirv_tools PUBLIC weft_test_support PRIVATE ${WEFT_SPIRV_TOOLS})
target_compile_definitions(weft_spirv_tools PRIVATE CLANG="${WEFT_LLVM_BIN}/clang")

weft_add_tests(spirv)
target_link_libraries(spirv_tests PRIVATE weft_spirv_tools)
