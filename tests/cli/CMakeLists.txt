find_package(PNG REQUIRED)

weft_add_tests(cli)
target_compile_definitions(cli_tests PRIVATE WEFT_COMMAND="$<TARGET_FILE:weft_command>")
target_link_libraries(cli_tests PRIVATE PNG::PNG)
add_dependencies(cli_tests weft_command)
