#include "compiler/frontend/undefined_symbols.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/builtin_library.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using Functions = DenseSet<const Function*>;

// Past this many inlined instructions, constants are followed only within each function.
constexpr uint64_t kMaxInlinedInstructions = 1 << 20;

SmallVector<CallBase*> callsToDefinitions(Function& function) {
  SmallVector<CallBase*> calls;
  for (Instruction& inst : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&inst))
      if (const Function* callee = call->getCalledFunction(); callee && !callee->isDeclaration()) calls.push_back(call);
  return calls;
}

class ConstantFolder {
 public:
  explicit ConstantFolder(const Module& module) : library_(module.getTargetTriple()) {
    library_.disableAllFunctions();  // or a call to an undefined sinf would fold as the C library's
    analyses_.registerPass([&] { return TargetLibraryAnalysis(library_); });
    analyses_.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses_.registerPass([] { return AssumptionAnalysis(); });
    analyses_.registerPass([] { return DominatorTreeAnalysis(); });
    analyses_.registerPass([] { return TargetIRAnalysis(); });
    // An array whose index the first round finds is split up in the second.
    for (int round = 0; round < 2; ++round) {
      passes_.addPass(SROAPass(SROAOptions::ModifyCFG));
      passes_.addPass(EarlyCSEPass());
      passes_.addPass(SCCPPass());
      passes_.addPass(SimplifyCFGPass());
    }
  }

  // Callees are folded first, so that less is inlined.
  void fold(Function& function) {
    if (!folded_.insert(&function).second) return;
    for (CallBase* call : callsToDefinitions(function)) {
      Function& callee = *call->getCalledFunction();
      fold(callee);
      if (inlinedInstructions_ > kMaxInlinedInstructions) continue;
      inlinedInstructions_ += callee.getInstructionCount();
      InlineFunctionInfo info;
      InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    }
    passes_.run(function, analyses_);
    analyses_.clear();
  }

 private:
  TargetLibraryInfoImpl library_;
  FunctionAnalysisManager analyses_;
  FunctionPassManager passes_;
  Functions folded_;
  uint64_t inlinedInstructions_ = 0;
};

void addWithCallees(Function& function, Functions& reached) {
  if (!reached.insert(&function).second) return;
  for (const CallBase* call : callsToDefinitions(function)) addWithCallees(*call->getCalledFunction(), reached);
}

bool isKernel(const Function& function) {
  return !function.isDeclaration() && function.getCallingConv() == CallingConv::SPIR_KERNEL;
}

}  // namespace

bool isMissing(const GlobalValue& symbol) {
  if (!symbol.isDeclaration() || symbol.use_empty()) return false;
  const auto* function = dyn_cast<Function>(&symbol);
  return !function || (!function->isIntrinsic() && !isBuiltin(*function));
}

std::unique_ptr<Module> reachableCodeOf(const Module& module) {
  std::unique_ptr<Module> copy = CloneModule(module);
  const bool hasKernels = any_of(module, isKernel);
  ConstantFolder folder(*copy);
  Functions reached;
  for (Function& function : *copy) {
    if (hasKernels ? !isKernel(function) : function.isDeclaration()) continue;
    folder.fold(function);
    addWithCallees(function, reached);
  }
  for (Function& function : *copy)
    if (!reached.contains(&function)) function.deleteBody();
  for (const GlobalVariable& variable : copy->globals()) variable.removeDeadConstantUsers();
  return copy;
}

void dropMissingSymbols(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (!isMissing(function)) continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = dyn_cast<CallBase>(user);
      if (!call || call->getCalledOperand() != &function) continue;
      if (!call->use_empty()) call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
    if (function.use_empty()) function.eraseFromParent();
  }
  // A variable keeps an address, which reachable code may compare. Its own type may be incomplete or huge.
  for (GlobalVariable& variable : module.globals()) {
    if (!isMissing(variable)) continue;
    variable.replaceInitializer(ConstantInt::get(Type::getInt8Ty(module.getContext()), 0));
    variable.setLinkage(GlobalValue::InternalLinkage);
    variable.setAlignment(std::nullopt);
  }
}

}  // namespace weft::compiler
