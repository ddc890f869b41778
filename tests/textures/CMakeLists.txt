weft_add_tests(textures)
target_compile_definitions(textures_tests PRIVATE WEFT_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
