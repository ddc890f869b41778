weft_add_tests(program)

# The cache and the log are set by the environment, so their tests start this as a second process.
add_executable(run_source run_source.cpp)
target_link_libraries(run_source PRIVATE weft_test_support)
add_dependencies(program_tests run_source)
target_compile_definitions(program_tests PRIVATE
  RUN_SOURCE="$<TARGET_FILE:run_source>" SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
