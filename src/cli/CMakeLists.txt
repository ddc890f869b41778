find_library(WEFT_PNG libpng.a REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_command ${cli_sources})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
# It needs only the C library.
target_link_libraries(weft_command PRIVATE weft_parts weft_opencl_bindings ${WEFT_PNG} ${WEFT_ZLIB})
target_link_options(weft_command PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/local_symbols.map)
add_custom_command(TARGET weft_command POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/share/man/man1
  COMMAND weft_command --manual > ${PROJECT_BINARY_DIR}/share/man/man1/weft.1)
# With this folder on Python's path, pytest loads the plug-in by itself.
set(python ${PROJECT_BINARY_DIR}/share/weft/python)
configure_file(python/weft_pytest.py ${python}/weft_pytest.py COPYONLY)
file(CONFIGURE OUTPUT ${python}/weft_pytest.dist-info/METADATA
  CONTENT "Metadata-Version: 2.1\nName: weft-pytest\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${python}/weft_pytest.dist-info/entry_points.txt CONTENT "[pytest11]\nweft = weft_pytest\n")

add_dependencies(weft_command weft)
add_dependencies(weft_product weft_command)
