#include "devices/cpu/frontend/ir_consumer.hpp"

#include <clang/AST/Attr.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace weft::cpu {
namespace {

using clang::FunctionDecl;
using Functions = llvm::DenseSet<const FunctionDecl*>;

bool isKernel(const FunctionDecl* function) { return function->hasAttr<clang::DeviceKernelAttr>(); }

// C99 lets a compiler drop an inline definition, which Clang does for one that is unused or may not be inlined.
void keepBody(FunctionDecl& function) {
  function.dropAttrs<clang::NoInlineAttr, clang::OptimizeNoneAttr>();
  if (isKernel(&function)) function.setInlineSpecified(false);
}

// Holds each function as its canonical declaration.
Functions reachedByKernels(llvm::ArrayRef<FunctionDecl*> functions) {
  Functions reached;
  std::vector<const clang::Stmt*> pending;
  const auto reach = [&](const FunctionDecl* function) {
    if (function && reached.insert(function->getCanonicalDecl()).second) pending.push_back(function->getBody());
  };
  for (const FunctionDecl* function : functions)
    if (isKernel(function)) reach(function);
  while (!pending.empty()) {
    const clang::Stmt* statement = pending.back();
    pending.pop_back();
    if (!statement) continue;
    llvm::append_range(pending, statement->children());
    if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement))
      reach(llvm::dyn_cast<FunctionDecl>(reference->getDecl()));
  }
  return reached;
}

}  // namespace

// No body is skipped: this is the one call that comes between a function's declarator and its body.
bool IrConsumer::shouldSkipFunctionBody(clang::Decl* declaration) {
  if (auto* function = llvm::dyn_cast<FunctionDecl>(declaration)) revealBuiltins(*function);
  return false;
}

bool IrConsumer::HandleTopLevelDecl(clang::DeclGroupRef group) {
  for (clang::Decl* declaration : group) {
    auto* function = llvm::dyn_cast<FunctionDecl>(declaration);
    if (!function) {
      generator_.HandleTopLevelDecl(clang::DeclGroupRef(declaration));
      continue;
    }
    revealBuiltins(*function);
    keepBody(*function);
    functions_.push_back(function);
    // These name a function by a string, which the search for what kernels reach does not follow.
    if (function->hasAttr<clang::AliasAttr>() || function->hasAttr<clang::AsmLabelAttr>()) mayPrune_ = false;
  }
  return true;
}

void IrConsumer::HandleTranslationUnit(clang::ASTContext& context) {
  if (context.getDiagnostics().hasErrorOccurred()) return;
  const Functions reached = mayPrune_ ? reachedByKernels(functions_) : Functions();
  for (FunctionDecl* function : functions_) {
    if (reached.empty() || reached.contains(function->getCanonicalDecl()))
      generator_.HandleTopLevelDecl(clang::DeclGroupRef(function));
    else
      pruned_ |= function->isExternallyVisible() && function->hasBody();
  }
  generator_.HandleTranslationUnit(context);
}

// Clang declares a built-in only when a name finds nothing else, so a kernel called exp, or one more overload of mix,
// would hide every built-in of that name.
void IrConsumer::revealBuiltins(FunctionDecl& function) {
  if (!isKernel(&function) && !function.hasAttr<clang::OverloadableAttr>()) return;
  if (function.isInvalidDecl() || !revealed_.insert(function.getIdentifier()).second) return;
  clang::LookupResult builtins(*sema_, function.getDeclName(), function.getLocation(), clang::Sema::LookupOrdinaryName);
  builtins.suppressDiagnostics();
  sema_->LookupBuiltin(builtins);
  for (clang::NamedDecl* found : builtins) {
    auto* builtin = llvm::dyn_cast<FunctionDecl>(found);
    if (builtin && builtin->hasAttr<clang::OverloadableAttr>() && sema_->IsOverload(&function, builtin, false))
      sema_->PushOnScopeChains(builtin, sema_->TUScope, /*AddToContext=*/false);
  }
}

}  // namespace weft::cpu
