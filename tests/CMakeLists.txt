find_package(GTest REQUIRED)

# Tests spend their time in kernels and in the compiler; optimising them would only slow the build.
add_compile_options(-O0)

add_library(weft_test_support STATIC support/session.cpp)
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support PUBLIC weft_opencl_headers OpenCL::OpenCL GTest::gmock GTest::gtest_main)

target_compile_definitions(weft_test_support PUBLIC IS_EMULATED=$<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,true,false>)

set(WEFT_TEST_ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors WEFT_CACHE=0 WEFT_VERIFY=1)

# The architecture's generations. The first has the narrowest vectors, and no arithmetic of halves.
if(WEFT_BACK_END STREQUAL x86)
  set(WEFT_CPU_LEVELS x86-64-v2 x86-64-v3 x86-64-v4)
  target_compile_definitions(weft_test_support PUBLIC OLDEST_CPU="x86-64")
else()
  set(WEFT_CPU_LEVELS generic neoverse-n1)
  target_compile_definitions(weft_test_support PUBLIC OLDEST_CPU="generic")
endif()
list(GET WEFT_CPU_LEVELS 0 WEFT_OLD_CPU)

add_executable(if_cpu_runs support/if_cpu_runs.cpp)

# Runs a test program on code for an older or newer CPU. It is skipped where the machine cannot run that code.
function(weft_add_test_for_cpu name program cpu)
  add_test(NAME ${name} COMMAND if_cpu_runs ${cpu} $<TARGET_FILE:${program}> --gtest_brief=1 ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_CPU=${cpu}" SKIP_RETURN_CODE 77)
endfunction()

# Builds the folder's *_test.cpp files, and SOURCES, into build/bin/NAME_tests, which reach Weft through the ICD loader.
# It runs once for each of WIDTHS, or once at the CPU's own width.
function(weft_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WIDTHS;SOURCES")
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources} ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE weft_test_support)
  add_dependencies(${name}_tests weft)
  if(NOT arg_WIDTHS)
    add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT}")
  endif()
  foreach(width IN LISTS arg_WIDTHS)
    add_test(NAME ${name}.width${width} COMMAND ${name}_tests --gtest_brief=1)
    set_tests_properties(${name}.width${width} PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_WIDTH=${width}")
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(APPEND test_programs ${targets})
endforeach()

list(FILTER test_programs INCLUDE REGEX "_(tests|target)$|^random_sequences$")
weft_precompile(weft_test_headers LIBRARY GTest::gmock HEADERS <gmock/gmock.h> <numeric> <random> FOR ${test_programs})
