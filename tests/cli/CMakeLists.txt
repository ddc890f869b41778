add_executable(sample_application sample_application.cpp)
target_link_libraries(sample_application PRIVATE weft_test_support)
target_compile_options(sample_application PRIVATE -g1) # findings name its lines
add_dependencies(sample_application weft_command example_missing_halo example_symptoms)

file(GLOB suites CONFIGURE_DEPENDS *_test.py)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  string(REPLACE _test "" name ${name})
  add_test(NAME cli.${name} COMMAND python3 -B ${suite})
  set_tests_properties(cli.${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "WEFT_CACHE=0;WEFT_VERIFY=1;BUILD_FOLDER=${PROJECT_BINARY_DIR};BACK_END=${WEFT_BACK_END}")
endforeach()
cmake_path(GET OpenCL_LIBRARY PARENT_PATH loader_folder)
set_property(TEST cli.install APPEND PROPERTY ENVIRONMENT LOADER_FOLDER=${loader_folder})

add_test(NAME cli.pack COMMAND ${CMAKE_CPACK_COMMAND} --config ${PROJECT_BINARY_DIR}/CPackConfig.cmake -B packages)
set_tests_properties(cli.pack PROPERTIES FIXTURES_SETUP packages)
set_tests_properties(cli.install cli.readme cli.wheel PROPERTIES FIXTURES_REQUIRED packages)
