find_package(PNG REQUIRED)

# As an archive, of which the command takes a few parts: settings, image formats and the capture format.
add_library(weft_core_parts STATIC $<FILTER:$<TARGET_OBJECTS:weft_core>,EXCLUDE,/core/api/>)
add_dependencies(weft_core_parts weft_core)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_command ${cli_sources})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
target_include_directories(weft_command PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(weft_command PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(weft_command PRIVATE weft_core_parts weft_llvm OpenCL::OpenCL PNG::PNG)
add_dependencies(weft_command weft)
add_dependencies(weft_product weft_command)
