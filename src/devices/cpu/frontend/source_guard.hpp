#pragma once

#include <clang/Basic/TokenKinds.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace weft::cpu {

// Clang puts no bound on most kinds of nesting, or on what macros expand to. This watches its tokens, and ends the
// build with an error before the stack or the memory runs out. Any other fatal error ends it too.
class SourceGuard {
 public:
  // Call on the compiler thread, near the bottom of its stack. Clang takes one watcher of tokens, so this passes the
  // parser's on to `observer`.
  SourceGuard(clang::Preprocessor& preprocessor, std::function<void(const clang::Token&)> observer);
  SourceGuard(const SourceGuard&) = delete;

 private:
  class MacroWatcher;
  struct Bracket {
    unsigned depth;  // just inside it
    bool isInitializer;
    bool isWithinInitializer;
    unsigned dimensionWeight = 0;  // what the current run of subscripts within it adds to the depth
  };

  void watch(clang::Token& token);
  void count(const clang::Token& token);
  void countCode(const clang::Token& token);
  void measureNesting(const clang::Token& token);
  void weighDimensions(const clang::Token& next);
  void requireStack(const clang::Token& token);
  void refuse(const clang::Token& token, const char* problem, uint64_t limit);
  void stop();

  clang::Preprocessor& preprocessor_;
  std::function<void(const clang::Token&)> observer_;
  const char* stackBottom_;
  size_t stackBytes_;
  uint64_t tokens_ = 0;
  uint64_t tokenBytes_ = 0;
  uint64_t codeTokens_ = 0;
  unsigned parsedTokens_ = 0;
  unsigned typedefs_ = 0;
  unsigned depth_ = 0;
  std::vector<Bracket> brackets_{{0, false, false}};
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  bool afterStatement_ = false;
  bool stopped_ = false;
};

}  // namespace weft::cpu
