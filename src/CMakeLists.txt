add_library(weft_common INTERFACE)
target_include_directories(weft_common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_common INTERFACE weft_opencl_headers Boost::headers Threads::Threads)

# Objects, the command graph and the entry points. No LLVM.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp)
add_library(weft_core OBJECT ${core_sources})
target_compile_definitions(weft_core PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_core PUBLIC weft_common)
# One use of this dialect makes the C library set the whole library's thread-local variables aside in advance, if it has
# room. Otherwise it allocates them at a thread's first use, and ends the process if memory has run out.
set_source_files_properties(core/settings.cpp PROPERTIES COMPILE_OPTIONS -mtls-dialect=gnu2)

add_subdirectory(runtime/builtins)

# IR to IR. A library of its own, so that the IR tests run passes without Clang or a platform.
file(GLOB pass_sources CONFIGURE_DEPENDS devices/cpu/passes/*.cpp devices/cpu/vectorizer/*.cpp
  devices/cpu/check/passes/*.cpp devices/cpu/lowering/pipeline.cpp)
add_library(weft_passes STATIC ${pass_sources})
target_link_libraries(weft_passes PUBLIC weft_common weft_builtins weft_llvm)

include(devices/cpu/frontend/Frontend.cmake)

file(GLOB cpu_sources CONFIGURE_DEPENDS *.cpp devices/cpu/*.cpp devices/cpu/common/*.cpp devices/cpu/jit/*.cpp
  devices/cpu/exec/*.cpp devices/cpu/check/runtime/*.cpp devices/cpu/tools/*.cpp devices/cpu/debug/*.cpp
  devices/cpu/lowering/debug_lowering.cpp)
add_library(weft SHARED ${cpu_sources})
target_link_libraries(weft PRIVATE weft_core weft_frontend weft_passes)
target_link_options(weft PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic LINKER:--build-id
  LINKER:-z,nodelete LINKER:-z,pack-relative-relocs)
# A sanitizer's runtime is in the executable, and must see the calls to libstdc++.
if(NOT WEFT_SANITIZE)
  target_link_options(weft PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
  foreach(function malloc realloc aligned_alloc pthread_once pthread_mutex_lock pthread_mutex_unlock
      __cxa_guard_acquire __cxa_guard_release)
    target_link_options(weft PRIVATE LINKER:--wrap=${function}) # see devices/cpu/common/compiler_hooks.cpp
  endforeach()
  # Some of LLVM's archives bring debug information, which slows gdb and which Debian's Valgrind cannot read.
  target_link_options(weft PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
endif()
set_target_properties(weft PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/weft.icd CONTENT "$<TARGET_FILE:weft>\n")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/weft)
file(GLOB gdb_scripts CONFIGURE_DEPENDS devices/cpu/debug/gdb/*.py)
foreach(script IN LISTS gdb_scripts)
  configure_file(${script} ${PROJECT_BINARY_DIR}/share/weft/ COPYONLY)
endforeach()
add_dependencies(weft_product weft)

add_subdirectory(cli)
