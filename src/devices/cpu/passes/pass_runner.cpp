#include "devices/cpu/passes/pass_runner.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/LastRunTrackingAnalysis.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Scalar/Sink.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>

#include "devices/cpu/passes/define_values.hpp"
#include "devices/cpu/passes/kernel_aliasing.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;

template <class... Analyses>
void registerDefaults(FunctionAnalysisManager& manager) {
  (manager.registerPass([] { return Analyses(); }), ...);
}

struct ZeroUnsetValues : PassInfoMixin<ZeroUnsetValues> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager&) {
    zeroUnsetValues(function);
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

FunctionPassManager create(StockPass pass) {
  FunctionPassManager passes;
  switch (pass) {
    case StockPass::Sroa:
      passes.addPass(SROAPass(SROAOptions::ModifyCFG));
      passes.addPass(ZeroUnsetValues());
      break;
    case StockPass::EarlyCse: passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true)); break;
    case StockPass::SimplifyCfg: passes.addPass(SimplifyCFGPass()); break;
    case StockPass::InstSimplify: passes.addPass(InstSimplifyPass()); break;
    case StockPass::InstCombine: passes.addPass(InstCombinePass()); break;
    case StockPass::RotateAndHoist: passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass())); [[fallthrough]];
    case StockPass::Hoist:
      passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
      break;
    case StockPass::Sink: passes.addPass(SinkingPass()); break;
    case StockPass::DeadCode: passes.addPass(ADCEPass()); break;
    case StockPass::Scalarize: passes.addPass(ScalarizerPass()); break;
    case StockPass::LowerSwitch: passes.addPass(LowerSwitchPass()); break;
    case StockPass::FixIrreducible: passes.addPass(FixIrreduciblePass()); break;
    case StockPass::VectorizeLoops: passes.addPass(LoopVectorizePass()); break;
    case StockPass::CanonicalLoops:
      passes.addPass(LoopSimplifyPass());
      passes.addPass(LCSSAPass());
      break;
  }
  return passes;
}

}  // namespace

// Registered by hand: PassBuilder would link, and set up on every build, a hundred analyses that are never asked for.
struct PassRunner::Managers {
  explicit Managers(TargetMachine& target) : library(target.getTargetTriple()) {
    library.disableAllFunctions();  // so that no pass invents a call to the C library
    registerDefaults<PassInstrumentationAnalysis, AssumptionAnalysis, DominatorTreeAnalysis, PostDominatorTreeAnalysis,
                     LoopAnalysis, CycleAnalysis, ScalarEvolutionAnalysis, BasicAA, KernelAliasing, MemorySSAAnalysis,
                     LazyValueAnalysis, OptimizationRemarkEmitterAnalysis, LastRunTrackingAnalysis,
                     DemandedBitsAnalysis, LoopAccessAnalysis, BranchProbabilityAnalysis, BlockFrequencyAnalysis,
                     ShouldRunExtraVectorPasses>(functions);
    functions.registerPass([&] { return target.getTargetIRAnalysis(); });
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });
    functions.registerPass([] {
      AAManager aliasing;
      aliasing.registerFunctionAnalysis<KernelAliasing>();
      aliasing.registerFunctionAnalysis<BasicAA>();
      return aliasing;
    });
    functions.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(modules); });
    functions.registerPass([&] { return LoopAnalysisManagerFunctionProxy(loops); });
    loops.registerPass([&] { return FunctionAnalysisManagerLoopProxy(functions); });
    loops.registerPass([] { return PassInstrumentationAnalysis(); });
    modules.registerPass([] { return ProfileSummaryAnalysis(); });
  }

  TargetLibraryInfoImpl library;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  ModuleAnalysisManager modules;
};

PassRunner::PassRunner(TargetMachine& target, bool verifyEachPass)
    : managers_(std::make_unique<Managers>(target)), verifyEachPass_(verifyEachPass) {}

PassRunner::~PassRunner() = default;

FunctionAnalysisManager& PassRunner::analyses() { return managers_->functions; }

AAResults& PassRunner::aliasing(Function& function) { return analyses().getResult<AAManager>(function); }

void PassRunner::run(Function& function, std::initializer_list<StockPass> passes) {
  for (const StockPass pass : passes) {
    if (!failure_.empty()) return;
    FunctionPassManager manager = create(pass);
    manager.run(function, analyses());
    raw_string_ostream out(failure_);
    if (verifyEachPass_ && verifyFunction(function, &out)) {
      out << "after ";
      manager.printPipeline(out, [](StringRef name) { return name; });
    }
  }
}

void PassRunner::step(StringRef name, Module& module, function_ref<void()> body) {
  if (!failure_.empty()) return;
  body();
  analyses().clear();
  raw_string_ostream out(failure_);
  if (verifyEachPass_ && verifyModule(module, &out)) out << "after " << name;
}

Error PassRunner::takeError() {
  if (failure_.empty()) return Error::success();
  return createStringError("Weft's compiler made invalid IR: " + failure_);
}

}  // namespace weft::cpu
