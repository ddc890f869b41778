weft_add_tests(builtins WIDTHS 1 8 16 SOURCES elementwise.cpp numbers.cpp)
target_compile_definitions(builtins_tests PRIVATE WEFT_CLANG="${WEFT_LLVM_BIN}/clang")
target_include_directories(builtins_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)

# Halves take another path on an old CPU.
weft_add_test_for_cpu(builtins.old_cpu builtins_tests ${WEFT_OLD_CPU} --gtest_filter=Half.*)
