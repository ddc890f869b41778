add_library(weft_common INTERFACE)
target_include_directories(weft_common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(weft_common INTERFACE WEFT_ASSERTIONS=$<BOOL:${WEFT_ASSERTIONS}>)
target_link_libraries(weft_common INTERFACE weft_opencl_headers Boost::headers)

# The library, the compiler and the command each take the parts that they need.
file(GLOB_RECURSE shared_sources CONFIGURE_DEPENDS support/*.cpp abi/*.cpp)
list(FILTER shared_sources EXCLUDE REGEX ${WEFT_FOREIGN_SOURCES})
add_library(weft_shared STATIC ${shared_sources})
target_link_libraries(weft_shared PUBLIC weft_common PRIVATE weft_llvm_support)

add_subdirectory(runtime/builtins)
add_subdirectory(compiler)

# Objects, the command graph and the entry points. No LLVM.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp)
add_library(weft_core OBJECT ${core_sources})
target_compile_definitions(weft_core PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_core PUBLIC weft_shared)
# One use of this dialect makes the C library set the whole library's thread-local variables aside in advance, if it has
# room. Otherwise it allocates them at a thread's first use, and ends the process if memory has run out.
set_source_files_properties(core/settings.cpp PROPERTIES COMPILE_OPTIONS "${WEFT_TLS_DESCRIPTORS}")

# The device runs only the compiler that it was built with, whose id is also part of each key of the cache.
add_custom_command(OUTPUT compiler_id.inc
  COMMAND ${CMAKE_COMMAND} -DREADELF=${WEFT_LLVM_BIN}/llvm-readelf -DPROGRAM=$<TARGET_FILE:weft-compiler>
    -DOUTPUT=compiler_id.inc -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
  DEPENDS weft-compiler VERBATIM)
add_library(weft_compiler_id OBJECT devices/cpu/client/compiler_id.cpp compiler_id.inc)
target_include_directories(weft_compiler_id PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft_compiler_id PRIVATE weft_common)

file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS devices/cpu/*.cpp)
list(FILTER device_sources EXCLUDE REGEX compiler_id)
add_library(weft_device OBJECT ${device_sources})
target_link_libraries(weft_device PUBLIC weft_common weft_llvm_support)

file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS tools/*.cpp)
add_library(weft_tools OBJECT ${tool_sources})
target_link_libraries(weft_tools PUBLIC weft_common weft_llvm_support weft_backtrace)

add_library(weft SHARED platform.cpp fork_safe_statics.cpp no_static_destructors.cpp)
target_link_libraries(weft PRIVATE weft_core weft_device weft_compiler_id weft_tools weft_precompiled ${WEFT_ZLIB})
target_link_options(weft PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic LINKER:--build-id
  LINKER:-z,nodelete)
# A sanitizer's runtime is in the executable, and must see the calls to libstdc++.
if(NOT WEFT_SANITIZE)
  target_link_options(weft PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
  # Some of LLVM's archives bring debug information, which slows gdb and which Debian's Valgrind cannot read.
  target_link_options(weft PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
endif()
set_target_properties(weft PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/weft.icd CONTENT "$<TARGET_FILE:weft>\n")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/weft)
file(GLOB gdb_scripts CONFIGURE_DEPENDS tools/debug/gdb/*.py)
foreach(script IN LISTS gdb_scripts)
  configure_file(${script} ${PROJECT_BINARY_DIR}/share/weft/ COPYONLY)
endforeach()
add_dependencies(weft_product weft)

# As an archive, for the command and the tests, which take a few parts each.
add_library(weft_parts STATIC $<FILTER:$<TARGET_OBJECTS:weft_core>,EXCLUDE,/core/api/> $<TARGET_OBJECTS:weft_device>
  $<TARGET_OBJECTS:weft_compiler_id> $<TARGET_OBJECTS:weft_tools>)
target_link_libraries(weft_parts PUBLIC weft_shared weft_precompiled weft_llvm_support weft_backtrace ${WEFT_ZLIB})

add_subdirectory(cli)

weft_precompile(weft_runtime_headers LIBRARY weft_common
  HEADERS <boost/container/small_vector.hpp> <boost/intrusive/list.hpp> <boost/smart_ptr/intrusive_ptr.hpp>
  FOR weft_shared weft_core weft_device weft_tools weft_command)
