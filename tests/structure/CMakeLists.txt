add_test(NAME dependencies COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/dependencies_test.py)
