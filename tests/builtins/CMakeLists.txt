weft_add_tests(builtins WIDTHS 1 8 16 SOURCES elementwise.cpp numbers.cpp)
target_compile_definitions(builtins_tests PRIVATE WEFT_CLANG="${WEFT_LLVM_BIN}/clang")
target_include_directories(builtins_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)

# Halves take another path on a CPU without F16C.
weft_add_test_for_cpu(builtins.without_f16c builtins_tests x86-64-v2 --gtest_filter=Half.*)
