weft_add_tests(kernels WIDTHS 1 8 16)

# Only without WEFT_WIDTH does a kernel run two vectors at a time.
add_test(NAME kernels COMMAND kernels_tests --gtest_brief=1)
set_tests_properties(kernels PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT}")

# Other instruction sets take other paths through the vectorizer. On a host that lacks one, Weft uses the host's.
foreach(cpu x86-64-v2 x86-64-v4)
  add_test(NAME kernels.${cpu} COMMAND kernels_tests --gtest_brief=1)
  set_tests_properties(kernels.${cpu} PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_CPU=${cpu}")
endforeach()
