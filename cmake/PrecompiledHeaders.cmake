# Most of a file's compile time goes to other projects' headers, so those are compiled once for each group of targets.
# The sanitizers' flags differ from target to target, which that does not allow.
if(WEFT_SANITIZE)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

set(WEFT_STANDARD_HEADERS <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <filesystem> <fstream>
  <functional> <map> <memory> <mutex> <optional> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map>
  <variant> <vector>)

# Usage: weft_precompile(NAME [LIBRARY TARGET] [HEADERS <HEADER>...] FOR TARGET...)
function(weft_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LIBRARY "HEADERS;FOR")
  if(CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARY})
  target_precompile_headers(${name} PRIVATE ${WEFT_STANDARD_HEADERS} ${arg_HEADERS})
  target_compile_options(${name} PRIVATE -Xclang -fno-pch-timestamp) # for ccache
  foreach(target IN LISTS arg_FOR)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()
