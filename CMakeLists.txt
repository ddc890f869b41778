cmake_minimum_required(VERSION 3.25)

include(cmake/Toolchain.cmake)
set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "The C++ compiler's flags in a Release build")

project(Weft VERSION 0.1.0 DESCRIPTION "An OpenCL 3.1 runtime for CPUs" LANGUAGES C CXX)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "Weft is built with Clang, and CMAKE_CXX_COMPILER names ${CMAKE_CXX_COMPILER}")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-fPIC -Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# The same results on every architecture.
add_compile_options(-fsigned-char -ffp-contract=off)
add_link_options(-fuse-ld=lld LINKER:--gc-sections)

include(CTest)
option(WEFT_ASSERTIONS "Check the assertions in Weft's own code" ${BUILD_TESTING})
include(cmake/Architecture.cmake)
include(cmake/Dependencies.cmake)
include(cmake/OpenClBindings.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/PrecompiledHeaders.cmake)

# What a user needs, without the tests.
add_custom_target(weft_product)

add_subdirectory(src)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)
add_subdirectory(examples)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
