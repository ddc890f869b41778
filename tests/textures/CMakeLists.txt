weft_add_tests(textures)
target_compile_definitions(textures_tests PRIVATE WEFT_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")

target_compile_definitions(textures_tests PRIVATE WEFT_RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/cuda_reads.txt")
foreach(width 1 8)
  add_test(NAME textures.nvidia.width${width} COMMAND textures_tests --gtest_brief=1 --gtest_filter=CudaReads.*)
  set_tests_properties(textures.nvidia.width${width} PROPERTIES
    ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_IMITATE=nvidia;WEFT_WIDTH=${width}")
endforeach()
