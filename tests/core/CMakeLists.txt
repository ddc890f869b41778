# The core on a device of the test's own, with no loader and no LLVM.
add_executable(core_tests cgroup_test.cpp imageless_device_test.cpp shared_work_test.cpp
  ${PROJECT_SOURCE_DIR}/src/devices/cpu/exec/shared_work.cpp)
target_link_libraries(core_tests PRIVATE weft_core GTest::gtest_main)
add_test(NAME core COMMAND core_tests --gtest_brief=1)
