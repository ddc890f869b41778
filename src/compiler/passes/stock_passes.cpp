#include "compiler/passes/stock_passes.hpp"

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
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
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

#include "abi/address_spaces.hpp"
#include "compiler/analysis/memory_model.hpp"
#include "compiler/passes/define_values.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

template <class... Kinds>
void registerDefaults(FunctionAnalysisManager& manager) {
  (manager.registerPass([] { return Kinds(); }), ...);
}

struct ZeroUnsetValues : PassInfoMixin<ZeroUnsetValues> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager&) {
    zeroUnsetValues(function);
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

template <class Pass>
void add(FunctionPassManager& passes) {
  passes.addPass(Pass());
}

constexpr std::pair<StringLiteral, void (*)(FunctionPassManager&)> kStockPasses[] = {
    {"adce", add<ADCEPass>},
    {"early-cse", [](auto& passes) { passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true)); }},
    {"fix-irreducible", add<FixIrreduciblePass>},
    {"infer-address-spaces", [](auto& passes) { passes.addPass(InferAddressSpacesPass(kGenericSpace)); }},
    {"instcombine", add<InstCombinePass>},
    {"instsimplify", add<InstSimplifyPass>},
    {"lcssa", add<LCSSAPass>},
    {"licm",
     [](auto& passes) {
       passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
     }},
    {"loop-rotate", [](auto& passes) { passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass())); }},
    {"loop-simplify", add<LoopSimplifyPass>},
    {"loop-vectorize", add<LoopVectorizePass>},
    {"lower-switch", add<LowerSwitchPass>},
    {"scalarizer", add<ScalarizerPass>},
    {"simplifycfg", add<SimplifyCFGPass>},
    {"sink", add<SinkingPass>},
    // It leaves `undef` for a variable that nothing has set, which must not outlive it.
    {"sroa",
     [](auto& passes) {
       passes.addPass(SROAPass(SROAOptions::ModifyCFG));
       passes.addPass(ZeroUnsetValues());
     }},
};

}  // namespace

// Registered by hand: PassBuilder would link, and set up on every build, a hundred analyses that are never asked for.
struct Analyses::Managers {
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

Analyses::Analyses(TargetMachine& target) : managers_(std::make_unique<Managers>(target)) {}

Analyses::~Analyses() = default;

FunctionAnalysisManager& Analyses::manager() { return managers_->functions; }

AAResults& Analyses::aliasing(Function& function) { return manager().getResult<AAManager>(function); }

void Analyses::forget() { manager().clear(); }

bool runStockPass(StringRef name, Function& function, Analyses& analyses) {
  const auto* row = find_if(kStockPasses, [&](const auto& known) { return known.first == name; });
  if (row == std::end(kStockPasses)) return false;
  FunctionPassManager passes;
  row->second(passes);
  passes.run(function, analyses.manager());
  return true;
}

}  // namespace weft::compiler
