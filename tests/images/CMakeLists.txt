weft_add_tests(images WIDTHS 1 8 16 SOURCES reference.cpp fixture.cpp)

add_test(NAME images.strict COMMAND images_tests --gtest_brief=1 --gtest_filter=StrictImages.*)
set_tests_properties(images.strict PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_OPENCL=1.2")
