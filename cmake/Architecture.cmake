# What the build must know of the machine that Weft will run on.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(WEFT_BACK_END x86)
  set(WEFT_DEBIAN_ARCHITECTURE amd64)
  set(WEFT_TLS_DESCRIPTORS -mtls-dialect=gnu2)
  set(other_back_end aarch64)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(WEFT_BACK_END aarch64)
  set(WEFT_DEBIAN_ARCHITECTURE arm64)
  set(WEFT_TLS_DESCRIPTORS "") # its only dialect
  set(other_back_end x86)
else()
  message(FATAL_ERROR "Weft runs on x86_64 and aarch64, and this build is for ${CMAKE_SYSTEM_PROCESSOR}")
endif()
set(WEFT_FOREIGN_SOURCES "/target/${other_back_end}/")

# The oldest C library that the programs will run on is the one whose headers they are compiled with.
if(NOT WEFT_GLIBC_MINOR)
  try_compile(built SOURCE_FROM_CONTENT glibc.c [[
    #include <features.h>
    #define TEXT(number) #number
    #define DIGITS(macro) TEXT(macro)
    #pragma message("glibc minor " DIGITS(__GLIBC_MINOR__))
    int main(void) {}]] OUTPUT_VARIABLE output NO_CACHE)
  if(NOT output MATCHES "glibc minor ([0-9]+)")
    message(FATAL_ERROR "Weft needs the GNU C library:\n${output}")
  endif()
  set(WEFT_GLIBC_MINOR ${CMAKE_MATCH_1} CACHE INTERNAL "")
endif()
