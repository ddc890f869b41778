#pragma once

#include <cstdint>
#include <vector>

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace weft::cpu {

// Clang puts no bound on most kinds of nesting, or on what macros expand to. This watches its tokens, and ends the
// build with an error before the stack or the memory runs out.
class SourceGuard {
 public:
  // Call on the compiler thread, near the bottom of its stack.
  explicit SourceGuard(clang::Preprocessor& preprocessor);
  SourceGuard(const SourceGuard&) = delete;

 private:
  struct Bracket {
    unsigned depth;  // just inside it
    bool isInitializer;
  };

  void watch(clang::Token& token);
  void measureNesting(const clang::Token& token);
  void stop(const clang::Token& token, const char* problem, uint64_t limit);

  clang::Preprocessor& preprocessor_;
  const char* stackBottom_;
  uint64_t tokens_ = 0;
  unsigned parsedTokens_ = 0;
  unsigned depth_ = 0;
  std::vector<Bracket> brackets_{{0, false}};
  bool afterStatement_ = false;
  bool afterEquals_ = false;
  bool stopped_ = false;
};

}  // namespace weft::cpu
