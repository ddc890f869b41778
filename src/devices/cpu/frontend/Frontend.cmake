# OpenCL C to checked spir64 bitcode, and the program binaries that hold it.
file(GLOB frontend_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(weft_frontend STATIC ${frontend_sources})
target_link_libraries(weft_frontend PUBLIC weft_common weft_passes weft_clang)

# Clang's header of OpenCL C types and constants goes into the library, which reads no compiler file at run time.
file(GLOB base_header ${WEFT_LLVM_LIB}/clang/*/include/opencl-c-base.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${base_header})
file(READ ${base_header} base_header_text)
file(CONFIGURE OUTPUT frontend/opencl_c_base.inc CONTENT "R\"header(@base_header_text@)header\"\n" @ONLY)
target_include_directories(weft_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/frontend)
