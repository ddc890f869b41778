add_executable(random_worker worker.cpp)
target_link_libraries(random_worker PRIVATE weft_test_support)
add_dependencies(random_worker weft if_cpu_runs)

add_test(NAME random.kernels COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --build ${PROJECT_BINARY_DIR})
add_test(NAME random.as_gpu
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --build ${PROJECT_BINARY_DIR} --seeds 300:360)
add_test(NAME random.harness COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/harness_test.py)
set_tests_properties(random.kernels random.as_gpu random.harness PROPERTIES
  ENVIRONMENT "WEFT_VERIFY=1;BUILD_FOLDER=${PROJECT_BINARY_DIR}")
set_property(TEST random.as_gpu APPEND PROPERTY ENVIRONMENT WEFT_DEVICE_TYPE=gpu)
