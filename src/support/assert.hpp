// States what a function requires. The tests' build checks it; NDEBUG cannot serve, as it must match LLVM's own build.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace weft {

[[noreturn, gnu::cold]] inline void failAssertion(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "weft: %s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace weft

#define WEFT_ASSERT(condition) \
  (!WEFT_ASSERTIONS || (condition) ? void() : ::weft::failAssertion(#condition, __FILE_NAME__, __LINE__))
