weft_add_tests(check SOURCES fixture.cpp)
set_property(TEST check APPEND PROPERTY ENVIRONMENT WEFT_CHECK=1 GTEST_FILTER=-AskedFor*:Portable.*)

foreach(width 1 8)
  add_test(NAME check.asked_for.width${width} COMMAND check_tests --gtest_brief=1 --gtest_filter=AskedFor*)
  set_tests_properties(check.asked_for.width${width} PROPERTIES
    ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_WIDTH=${width};WEFT_CHECK=1,nan,unwritten")
  add_test(NAME check.portable.width${width} COMMAND check_tests --gtest_brief=1 --gtest_filter=Portable.*)
  set_tests_properties(check.portable.width${width} PROPERTIES
    ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_WIDTH=${width};WEFT_CHECK=warp,progress,overflow")
endforeach()

# Without the kinds that watch each access, a kernel's checks are other code.
foreach(width 1 8 16)
  add_test(NAME check.vectorized.width${width} COMMAND check_tests --gtest_brief=1 --gtest_filter=InKernel*:SvmBounds.*)
  set_tests_properties(check.vectorized.width${width} PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};\
WEFT_WIDTH=${width};WEFT_CHECK=out-of-bounds,misaligned,image-bounds,image-type,sampler,integer-division")
endforeach()

add_dependencies(check_tests run_source)
target_compile_definitions(check_tests PRIVATE
  RUN_SOURCE="$<TARGET_FILE:run_source>" SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")

# qemu only pretends to have larger pages, which is enough for the loader and the allocator.
if(CMAKE_CROSSCOMPILING)
  set_property(TEST check.vectorized.width8 APPEND PROPERTY ENVIRONMENT QEMU_PAGESIZE=65536)
endif()
