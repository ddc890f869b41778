weft_add_tests(kernels WIDTHS 1 8 16)

# Only without WEFT_WIDTH does a kernel run two vectors at a time.
add_test(NAME kernels COMMAND kernels_tests --gtest_brief=1)
set_tests_properties(kernels PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT}")

# The cost model turns most of its transformations down for small kernels.
add_test(NAME kernels.always COMMAND kernels_tests --gtest_brief=1)
set_tests_properties(kernels.always PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_TUNING=always")

# Other instruction sets take other paths through the vectorizer.
foreach(cpu IN LISTS WEFT_CPU_LEVELS)
  weft_add_test_for_cpu(kernels.${cpu} kernels_tests ${cpu})
endforeach()
