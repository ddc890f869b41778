weft_add_tests(builtins WIDTHS 1 8 16 SOURCES elementwise.cpp numbers.cpp)
target_compile_definitions(builtins_tests PRIVATE WEFT_CLANG="${WEFT_LLVM_BIN}/clang")

# Half conversions take another path on a CPU without F16C.
add_test(NAME builtins.without_f16c COMMAND builtins_tests --gtest_brief=1 --gtest_filter=Half.*)
set_tests_properties(builtins.without_f16c PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_CPU=x86-64-v2")
