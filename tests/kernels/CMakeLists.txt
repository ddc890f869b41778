weft_add_tests(kernels WIDTHS 1 8 16)

# Narrower instruction sets take other paths through the vectorizer.
add_test(NAME kernels.x86-64-v2 COMMAND kernels_tests --gtest_brief=1)
set_tests_properties(kernels.x86-64-v2 PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_CPU=x86-64-v2")
