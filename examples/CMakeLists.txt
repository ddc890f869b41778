# Each example checks its own answer, on whichever platform the ICD loader lists first.
foreach(name IN ITEMS missing_halo promote sparse_multiply struct_sum symptoms)
  add_executable(example_${name} ${name}.cpp)
  target_include_directories(example_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(example_${name} PRIVATE WEFT_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include"
    WEFT_EXAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(example_${name} PRIVATE -O0)
  target_link_libraries(example_${name} PRIVATE OpenCL::OpenCL weft_opencl_bindings)
  add_dependencies(example_${name} weft)
  if(name MATCHES "missing_halo|symptoms") # wrong on purpose: the command's tests find their bugs, and the manual shows them
    add_dependencies(weft_product example_${name})
    continue()
  endif()
  add_test(NAME example.${name} COMMAND example_${name})
  set_tests_properties(example.${name} PROPERTIES ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;WEFT_CACHE=0")
endforeach()
