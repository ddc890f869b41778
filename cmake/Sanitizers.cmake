# Instruments what is defined after this file. docs/reliability.md says what each preset covers.
set(WEFT_SANITIZE "" CACHE STRING "Empty, 'address' (AddressSanitizer, UBSan and libFuzzer) or 'thread'")
if(NOT WEFT_SANITIZE)
  return()
endif()

set(flags -O1 -gline-tables-only -fno-omit-frame-pointer)
if(WEFT_SANITIZE STREQUAL "address")
  # The check of function types reads the bytes before a function, which a kernel's code does not have.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=function,vptr -fno-sanitize-recover=all)
  list(APPEND flags ${sanitizers} -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link)
elseif(WEFT_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
  list(APPEND flags ${sanitizers})
else()
  message(FATAL_ERROR "WEFT_SANITIZE is '${WEFT_SANITIZE}'; give address or thread")
endif()

# weft-pack only runs during the build. The compiler has one thread, so ThreadSanitizer would only slow it.
set(plain_targets weft-pack)
if(WEFT_SANITIZE STREQUAL "thread")
  list(APPEND plain_targets weft_passes)
endif()
add_compile_options("$<$<NOT:$<IN_LIST:$<TARGET_PROPERTY:NAME>,${plain_targets}>>:${flags}>")

# The runtime goes into each executable, where the library finds it.
add_library(weft_sanitizer_options OBJECT ${PROJECT_SOURCE_DIR}/tests/support/sanitizer_options.cpp)
set(needs_runtime
  "$<AND:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,weft-pack>>>")
add_link_options("$<${needs_runtime}:${sanitizers};LINKER:--export-dynamic-symbol=__sancov_lowest_stack>")
link_libraries("$<${needs_runtime}:$<TARGET_OBJECTS:weft_sanitizer_options>>")
