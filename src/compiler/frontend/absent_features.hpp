#pragma once

#include <clang/Basic/SourceLocation.h>

#include <array>

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace weft::compiler {

// Pipes and device-side enqueue are optional in OpenCL C 3.0, and Weft has neither. Clang would compile them for
// OpenCL C 2.0, and for 3.0 it blames an unknown name.
class AbsentFeatures {
 public:
  explicit AbsentFeatures(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  // Call with each token that the parser gets.
  void see(const clang::Token& token);
  // Call after the parse. Adds a line to the log for each feature that made it fail, and returns whether any did.
  bool explain();

 private:
  clang::Preprocessor& preprocessor_;
  std::array<clang::SourceLocation, 2> firstUses_;
};

}  // namespace weft::compiler
