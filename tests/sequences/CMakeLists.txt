file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(random_sequences ${sources})
target_link_libraries(random_sequences PRIVATE weft_test_support)
add_dependencies(random_sequences weft)

# The arguments are the first seed and the number of rounds. One worker takes other paths than several.
add_test(NAME sequences COMMAND random_sequences 1 8)
set_tests_properties(sequences PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_THREADS=4")
add_test(NAME sequences.one_worker COMMAND random_sequences 101 4)
set_tests_properties(sequences.one_worker PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_THREADS=1")
