find_library(WEFT_PNG libpng.a REQUIRED)

# As an archive, of which the command takes a few parts: settings, image formats and the capture format.
add_library(weft_core_parts STATIC $<FILTER:$<TARGET_OBJECTS:weft_core>,EXCLUDE,/core/api/>)
add_dependencies(weft_core_parts weft_core)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_command ${cli_sources})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
target_include_directories(weft_command PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(weft_command PRIVATE CL_TARGET_OPENCL_VERSION=300)
# From a tarball it needs only the C library and an ICD loader.
target_link_libraries(weft_command PRIVATE weft_core_parts ${WEFT_PNG} weft_llvm OpenCL::OpenCL)
target_link_options(weft_command PRIVATE -static-libstdc++ -static-libgcc)
add_custom_command(TARGET weft_command POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/share/man/man1
  COMMAND weft_command --manual > ${PROJECT_BINARY_DIR}/share/man/man1/weft.1)
add_dependencies(weft_command weft)
add_dependencies(weft_product weft_command)
