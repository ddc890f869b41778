#include "compiler/frontend/later_builtins.hpp"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace weft::compiler {

namespace tok = clang::tok;

LaterBuiltins::LaterBuiltins(clang::Sema& sema, clang::LangOptions& language)
    : sema_(sema), language_(language), name_(sema.getPreprocessor().getIdentifierInfo("ctz")) {}

void LaterBuiltins::see(const clang::Token& token) {
  if (afterName_ && token.is(tok::l_paren) && sema_.getCurFunctionDecl()) declareIfMissing();
  afterName_ = !afterType_ && token.is(tok::identifier) && token.getIdentifierInfo() == name_;
  afterType_ = token.is(tok::identifier) || token.isSimpleTypeSpecifier(language_);
}

void LaterBuiltins::declareIfMissing() {
  clang::LookupResult found(sema_, name_, {}, clang::Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  if (sema_.LookupName(found, sema_.getCurScope())) return;
  const unsigned version = language_.OpenCLVersion;
  language_.OpenCLVersion = 200;
  sema_.LookupBuiltin(found);
  language_.OpenCLVersion = version;
  for (clang::NamedDecl* overload : found) sema_.PushOnScopeChains(overload, sema_.TUScope, /*AddToContext=*/false);
}

}  // namespace weft::compiler
