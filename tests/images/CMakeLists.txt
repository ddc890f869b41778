weft_add_tests(images WIDTHS 1 8 16 SOURCES reference.cpp fixture.cpp)

add_test(NAME images.strict COMMAND images_tests --gtest_brief=1 --gtest_filter=StrictImages.*)
set_tests_properties(images.strict PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_OPENCL=1.2")

target_compile_definitions(images_tests PRIVATE WEFT_RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/nvidia_reads.txt")
foreach(width 1 8 16)
  add_test(NAME images.nvidia.width${width} COMMAND images_tests --gtest_brief=1 --gtest_filter=ImitatedImages.*)
  set_tests_properties(images.nvidia.width${width} PROPERTIES
    ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_IMITATE=nvidia;WEFT_WIDTH=${width}")
endforeach()
