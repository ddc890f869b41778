#include "compiler/frontend/builtin_overloads.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace weft::compiler {
namespace {

namespace tok = clang::tok;
using clang::FunctionDecl;
using clang::NamedDecl;

bool isProgramsFunction(const NamedDecl* declaration) {
  return llvm::isa<FunctionDecl>(declaration) && !declaration->isImplicit();
}

bool isPlain(const NamedDecl* function) {
  return !function->hasAttr<clang::OverloadableAttr>() && !function->hasAttr<clang::DeviceKernelAttr>();
}

// A program that was written for OpenCL 1.2 cannot have meant these.
bool comesWithLaterDevice(llvm::StringRef name) {
  constexpr llvm::StringLiteral kStarts[] = {"bit_reverse", "bitfield_",   "convert_half",
                                             "dot_",        "read_imageh", "write_imageh"};
  return name.contains("sub_group") ||
         llvm::any_of(kStarts, [&](llvm::StringRef start) { return name.starts_with(start); });
}

}  // namespace

void BuiltinOverloads::see(const clang::Token& token) {
  while (!revealed_.empty()) sema_.IdResolver.RemoveDecl(revealed_.pop_back_val());
  keepDeclarationsApart(token);
  // A name is put in brackets, as in (min)(a, b), to avoid a macro.
  if (previous_.is(tok::identifier) && token.isOneOf(tok::l_paren, tok::r_paren)) reveal(previous_);
  previous_ = token;
}

bool BuiltinOverloads::isUndecidedCall(const clang::Diagnostic& diagnostic) const {
  const unsigned id = diagnostic.getID();
  return (id == clang::diag::err_ovl_ambiguous_call || id == clang::diag::err_ovl_no_viable_function_in_call) &&
         contestedCalls_.contains(diagnostic.getLocation());
}

// Clang would take a plain function with a built-in's parameters for that built-in, demand the same result type, and
// assume that it has no side effects. It declares a function at the token after the declarator's last bracket.
void BuiltinOverloads::keepDeclarationsApart(const clang::Token& token) {
  language_.DeclareOpenCLBuiltins = inOverloadableDeclaration_ || previous_.isNot(tok::r_paren);
  if (token.isOneOf(tok::semi, tok::l_brace)) inOverloadableDeclaration_ = false;
  if (token.is(tok::identifier))
    inOverloadableDeclaration_ |= token.getIdentifierInfo()->getName().trim('_') == "overloadable";
}

void BuiltinOverloads::reveal(const clang::Token& name) {
  const clang::SourceLocation call = name.getLocation();
  clang::IdentifierInfo* identifier = name.getIdentifierInfo();
  // Looking up one of Clang's own built-ins would declare it for good.
  if (identifier->getName().starts_with("__") || plainCalls_.contains(call)) return;
  clang::LookupResult own(sema_, identifier, call, clang::Sema::LookupOrdinaryName);
  own.suppressDiagnostics();
  if (!sema_.LookupName(own, sema_.getCurScope()) || !llvm::all_of(own, isProgramsFunction)) return;
  if (language_.OpenCLVersion < 200 && comesWithLaterDevice(identifier->getName()) && llvm::any_of(own, isPlain))
    return;

  clang::LookupResult builtins(sema_, identifier, call, clang::Sema::LookupOrdinaryName);
  builtins.suppressDiagnostics();
  sema_.LookupBuiltin(builtins);
  for (NamedDecl* builtin : builtins) {
    const auto hasOtherParameters = [&](NamedDecl* function) {
      return sema_.IsOverload(function->getAsFunction(), builtin->getAsFunction(), /*UseMemberUsingDeclRules=*/false);
    };
    if (!builtin->hasAttr<clang::OverloadableAttr>() || !llvm::all_of(own, hasOtherParameters)) continue;
    sema_.IdResolver.AddDecl(builtin);
    revealed_.push_back(builtin);
  }
  if (!revealed_.empty() && llvm::any_of(own, isPlain)) contestedCalls_.insert(call);
}

}  // namespace weft::compiler
