weft_add_tests(gpu WIDTHS 1 8)
set_property(TEST gpu.width1 gpu.width8 APPEND PROPERTY ENVIRONMENT WEFT_IMITATE=nvidia WEFT_THREADS=1)

# With no card, and on the narrowest vectors.
weft_add_test_for_cpu(gpu.warps gpu_tests ${WEFT_OLD_CPU} --gtest_filter=Warps.*)
set_property(TEST gpu.warps APPEND PROPERTY ENVIRONMENT WEFT_DEVICE_TYPE=gpu)

# Those that are left out race even in a warp.
add_test(NAME gpu.checked COMMAND gpu_tests --gtest_brief=1 --gtest_filter=Warps.*-*BeforeAnyUpdatesIt:*LookLikeOtherLoops)
set_tests_properties(gpu.checked PROPERTIES FAIL_REGULAR_EXPRESSION "\\[data-race\\]"
  ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_DEVICE_TYPE=gpu;WEFT_CHECK=1")
