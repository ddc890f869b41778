#pragma once

namespace clang {
class IdentifierInfo;
class LangOptions;
class Sema;
class Token;
}  // namespace clang

namespace weft::compiler {

// `ctz` is from OpenCL C 2.0, but Khronos' suite expects it of 1.2 too. Programs often define their own, so it is
// declared only for a call whose name finds nothing. Clang tells no one when its lookup of a built-in's name fails,
// so this looks the name up first, as the call's bracket is read.
class LaterBuiltins {
 public:
  // `language` is the one that `sema` reads.
  LaterBuiltins(clang::Sema& sema, clang::LangOptions& language);

  // Call with each token that the parser gets.
  void see(const clang::Token& token);

 private:
  void declareIfMissing();

  clang::Sema& sema_;
  clang::LangOptions& language_;
  clang::IdentifierInfo* name_;
  bool afterType_ = false;
  bool afterName_ = false;
};

}  // namespace weft::compiler
