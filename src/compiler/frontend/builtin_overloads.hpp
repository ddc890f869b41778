#pragma once

#include <clang/Basic/SourceLocation.h>
#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

namespace clang {
class Diagnostic;
class LangOptions;
class NamedDecl;
class Sema;
}  // namespace clang

namespace weft::compiler {

// Calls, each by where it starts. Every parse of one unit gives a call the same location.
using CallSites = llvm::DenseSet<clang::SourceLocation>;

// Lets a program's functions share their names with built-ins, so that a call chooses among them all by type.
// Clang declares built-ins only for a name that finds nothing else. This puts them beside the program's functions
// while Clang looks up a callee, which it does when it has read one token past the name.
class BuiltinOverloads {
 public:
  // `language` is the one that `sema` reads. The calls in `plainCalls` see only the program's functions.
  BuiltinOverloads(clang::Sema& sema, clang::LangOptions& language, const CallSites& plainCalls)
      : sema_(sema), language_(language), plainCalls_(plainCalls) {}

  // Call with each token that the parser gets.
  void see(const clang::Token& token);

  // Whether this error says that neither a plain function of the program nor a built-in fits a call best. C gives such
  // a call to the program's function, but Clang cannot go back: parse again with the call in `plainCalls`.
  bool isUndecidedCall(const clang::Diagnostic& diagnostic) const;

 private:
  void keepDeclarationsApart(const clang::Token& token);
  void reveal(const clang::Token& name);

  clang::Sema& sema_;
  clang::LangOptions& language_;
  const CallSites& plainCalls_;
  CallSites contestedCalls_;
  llvm::SmallVector<clang::NamedDecl*> revealed_;
  clang::Token previous_{};
  bool inOverloadableDeclaration_ = false;
};

}  // namespace weft::compiler
