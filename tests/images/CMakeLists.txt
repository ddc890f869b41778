weft_add_tests(images WIDTHS 1 8 16 SOURCES reference.cpp fixture.cpp)
