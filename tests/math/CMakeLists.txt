add_library(weft_math_measure STATIC functions.cpp measure.cpp samples.cpp)
target_link_libraries(weft_math_measure PUBLIC weft_test_support Boost::boost)
# These loop over millions of arguments.
set_source_files_properties(half_test.cpp measure.cpp samples.cpp ulp_command.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

add_executable(weft-ulp ulp_command.cpp)
target_link_libraries(weft-ulp PRIVATE weft_math_measure)
add_dependencies(weft-ulp weft)

weft_add_tests(math)
target_link_libraries(math_tests PRIVATE weft_math_measure)
target_compile_definitions(math_tests PRIVATE WEFT_ULP_COMMAND="$<TARGET_FILE:weft-ulp>")
add_dependencies(math_tests weft-ulp)

# Exact products take another path on a CPU without FMA, and so do halves on an old one.
weft_add_test_for_cpu(math.old_cpu math_tests ${WEFT_OLD_CPU} --gtest_filter=Math/*:HalfMath.*)
