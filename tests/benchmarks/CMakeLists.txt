# The harness runs on Debian's Python, which is the one that python3-pyopencl installs into.
if(EXISTS /usr/bin/python3)
  add_test(NAME benchmarks COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/harness_test.py)
  set_tests_properties(benchmarks PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77)
endif()
