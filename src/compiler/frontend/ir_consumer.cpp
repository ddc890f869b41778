#include "compiler/frontend/ir_consumer.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "abi/builtins.hpp"
#include "compiler/frontend/keep_for_checks.hpp"

namespace weft::compiler {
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

// Clang takes any integer variable for a sampler, and then makes nonsense of it.
void refuseIntegersAsSamplers(const FunctionDecl& function) {
  clang::DiagnosticsEngine& diagnostics = function.getASTContext().getDiagnostics();
  for (std::vector<const clang::Stmt*> pending{function.getBody()}; !pending.empty();) {
    const clang::Stmt* statement = pending.back();
    pending.pop_back();
    if (!statement) continue;
    llvm::append_range(pending, statement->children());
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
    if (!call || !call->getDirectCallee()) continue;
    for (const auto [parameter, argument] : llvm::zip(call->getDirectCallee()->parameters(), call->arguments())) {
      if (!parameter->getType()->isSamplerT()) continue;
      const auto* variable = llvm::dyn_cast<clang::DeclRefExpr>(argument->IgnoreImpCasts());
      if (variable && llvm::isa<clang::VarDecl>(variable->getDecl()) && !variable->getType()->isSamplerT())
        diagnostics.Report(variable->getExprLoc(), diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                                               "a sampler must be a sampler_t, not %0"))
            << variable->getType();
    }
  }
}

// Clang defines no variable for a sampler at program scope, and uses its value only where it is an argument of a call.
void resolveSampler(const clang::VarDecl& sampler, llvm::Module& module) {
  llvm::GlobalVariable* variable = module.getNamedGlobal(sampler.getName());
  clang::Expr::EvalResult bits;
  if (!variable || !sampler.getInit()->IgnoreImpCasts()->EvaluateAsInt(bits, sampler.getASTContext())) return;
  llvm::Constant* word = llvm::ConstantInt::get(module.getContext(), bits.Val.getInt().zextOrTrunc(32));
  for (llvm::User* user : llvm::make_early_inc_range(variable->users())) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    if (!load) continue;
    llvm::FunctionCallee translate =
        module.getOrInsertFunction(symbolOf(Builtin::SamplerLiteral), load->getType(), word->getType());
    llvm::cast<llvm::Function>(translate.getCallee())->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    llvm::CallInst* call = llvm::CallInst::Create(translate, word, "", load->getIterator());
    call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    call->setDebugLoc(load->getDebugLoc());
    load->replaceAllUsesWith(call);
    load->eraseFromParent();
  }
  if (variable->use_empty()) variable->eraseFromParent();
}

}  // namespace

bool IrConsumer::HandleTopLevelDecl(clang::DeclGroupRef group) {
  for (clang::Decl* declaration : group) {
    auto* function = llvm::dyn_cast<FunctionDecl>(declaration);
    if (!function) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable && variable->getType()->isSamplerT() && variable->hasInit()) samplers_.push_back(variable);
      generator_.HandleTopLevelDecl(clang::DeclGroupRef(declaration));
      continue;
    }
    keepBody(*function);
    functions_.push_back(function);
    // These name a function by a string, which the search for what kernels reach does not follow.
    if (function->hasAttr<clang::AliasAttr>() || function->hasAttr<clang::AsmLabelAttr>()) mayPrune_ = false;
  }
  return true;
}

void IrConsumer::HandleTranslationUnit(clang::ASTContext& context) {
  if (context.getDiagnostics().hasErrorOccurred()) return;
  for (const FunctionDecl* function : functions_)
    if (function->doesThisDeclarationHaveABody()) refuseIntegersAsSamplers(*function);
  if (context.getDiagnostics().hasErrorOccurred()) return;
  const Functions reached = mayPrune_ ? reachedByKernels(functions_) : Functions();
  if (keepsVariables_) keepForChecks(context, functions_);
  for (FunctionDecl* function : functions_) {
    if (reached.empty() || reached.contains(function->getCanonicalDecl()))
      generator_.HandleTopLevelDecl(clang::DeclGroupRef(function));
    else
      pruned_ |= function->isExternallyVisible() && function->hasBody();
  }
  generator_.HandleTranslationUnit(context);
  llvm::Module* module = generator_.GetModule();
  if (!module) return;
  for (const clang::VarDecl* sampler : samplers_) resolveSampler(*sampler, *module);
  if (keepsVariables_) replaceKeepingCalls(*module);
}

}  // namespace weft::compiler
