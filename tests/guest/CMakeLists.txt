# Its libstdc++ is its own, so that it can load any other.
add_executable(bystander bystander.cpp)
target_link_libraries(bystander PRIVATE weft_test_support)
target_link_options(bystander PRIVATE -static-libstdc++ -static-libgcc)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(guest_tests ${sources} child.cpp)
target_link_libraries(guest_tests PRIVATE weft_test_support)
target_link_options(guest_tests PRIVATE LINKER:--export-dynamic-symbol=write)
target_compile_definitions(guest_tests PRIVATE BYSTANDER="$<TARGET_FILE:bystander>" WEFT_LIBRARY="$<TARGET_FILE:weft>"
  WEFT_COMPILER="$<TARGET_FILE:weft-compiler>" WEFT_LLVM_BIN="${WEFT_LLVM_BIN}" WEFT_SHARED_LLVM="${WEFT_SHARED_LLVM}")
add_dependencies(guest_tests weft bystander)

foreach(suite Guest Isolation Limits OutOfMemory Load Spawning)
  add_test(NAME guest.${suite} COMMAND guest_tests --gtest_brief=1 --gtest_filter=${suite}.*)
  set_tests_properties(guest.${suite} PROPERTIES ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;WEFT_CACHE=0")
endforeach()
