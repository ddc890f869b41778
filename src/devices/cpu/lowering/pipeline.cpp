#include "devices/cpu/lowering/pipeline.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "devices/cpu/check/passes/instrument.hpp"
#include "devices/cpu/passes/builtin_library.hpp"
#include "devices/cpu/passes/define_values.hpp"
#include "devices/cpu/passes/entry_function.hpp"
#include "devices/cpu/passes/expand_conversions.hpp"
#include "devices/cpu/passes/guard_division.hpp"
#include "devices/cpu/passes/inline_calls.hpp"
#include "devices/cpu/passes/kernel_aliasing.hpp"
#include "devices/cpu/passes/lower_printf.hpp"
#include "devices/cpu/passes/markers.hpp"
#include "devices/cpu/passes/opaque_handles.hpp"
#include "devices/cpu/passes/pass_runner.hpp"
#include "devices/cpu/passes/place_memory.hpp"
#include "devices/cpu/passes/plain_code.hpp"
#include "devices/cpu/passes/stream_stores.hpp"
#include "devices/cpu/passes/unroll_loops.hpp"
#include "devices/cpu/passes/waiting_loops.hpp"
#include "devices/cpu/passes/work_item_functions.hpp"
#include "devices/cpu/passes/work_item_loops.hpp"
#include "devices/cpu/passes/written_memory.hpp"
#include "devices/cpu/vectorizer/barrier_loops.hpp"
#include "devices/cpu/vectorizer/cost_model.hpp"
#include "devices/cpu/vectorizer/linearize.hpp"
#include "devices/cpu/vectorizer/merge_accesses.hpp"
#include "devices/cpu/vectorizer/private_layout.hpp"
#include "devices/cpu/vectorizer/promote_masks.hpp"
#include "devices/cpu/vectorizer/row_loops.hpp"
#include "devices/cpu/vectorizer/widen.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;
using enum StockPass;

// An outer loop's unrolling can give an inner one its constant count.
constexpr unsigned kUnrollRounds = 3;
// To take turns, all of a group's work-items need their private memory at once.
constexpr uint64_t kMaxYieldingPrivateBytes = 256 << 10;
// More would take minutes to optimise.
constexpr size_t kMaxOptimizedInstructions = size_t{1} << 21;

BoundFacts factsOf(const KernelInfo& kernel, const VariantKey& key, const TargetMachine& target) {
  BoundFacts facts;
  facts.hasFma = target.getMCSubtargetInfo()->checkFeatures("+fma");
  facts.hasF16c = target.getMCSubtargetInfo()->checkFeatures("+f16c");
  auto word = key.boundWords.begin();
  for (const ArgInfo& arg : kernel.args)
    if ((arg.kind == ArgKind::Image || arg.kind == ArgKind::Sampler) && word != key.boundWords.end())
      facts.wordAtSlot[arg.offset] = *word++;
  return facts;
}

// Hints that stop being true once lanes share code and gangs share stack slots.
void dropHints(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (instruction.isLifetimeStartOrEnd() || isa<AssumeInst, NoAliasScopeDeclInst>(instruction))
      instruction.eraseFromParent();
}

bool hasLoops(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

class Lowering {
 public:
  Lowering(Module& module, const KernelInfo& kernel, const VariantKey& key, TargetMachine& target,
           const LoweringOptions& options)
      : module_(module),
        kernel_(kernel),
        key_(key),
        target_(target),
        options_(options),
        passes_(target, options.verifyEachPass) {}

  Expected<LoweredKernel> run() {
    if (Error error = flatten()) return error;
    step("work-item functions", [&] { lowerWorkItemFunctions(*entry_, key_); });
    if (!options_.plain) passes_.run(*entry_, {Sroa});
    if (options_.optimize) passes_.run(*entry_, {EarlyCse, SimplifyCfg});
    // Asked at width 1 too, so that the variant can serve wider launches.
    const StringRef reason = options_.optimize ? reasonToStayScalar(*entry_) : "it is built with -cl-opt-disable";
    if (!reason.empty()) stayScalar(reason.str());
    const bool waits = prepareWaits();
    if (key_.width == 1) step("one lane", [&] { for_each(module_, resolveForOneLane); });
    if (options_.optimize) optimizeScalar();
    const bool loops = hasLoops(*entry_);
    if (key_.paired && key_.width > 1) settlePairing();
    if (key_.width > 1)
      vectorize();
    else if (options_.optimize)
      vectorizeAlongLoops(*entry_);
    if (Error error = finish()) return error;
    result_.hasLoops = loops;
    result_.waits = waits;
    return result_;
  }

 private:
  void step(StringRef name, function_ref<void()> body) { passes_.step(name, module_, body); }

  Error tryStep(StringRef name, function_ref<Error()> body) {
    Error error = Error::success();
    step(name, [&] { error = joinErrors(std::move(error), body()); });
    return joinErrors(std::move(error), passes_.takeError());
  }

  // Leaves one function that runs one work-item, with its built-ins inlined and specialised.
  Error flatten() {
    if (!options_.keepLines && !key_.checks) StripDebugInfo(module_);
    lowerOpaqueHandles(module_);
    Function* kernel = module_.getFunction(kernel_.name);
    if (!kernel || kernel->isDeclaration()) return createStringError("the program has no kernel " + kernel_.name);
    step("entry", [&] {
      entry_ = &createEntry(*kernel, kernel_);
      isolateEntry(*entry_, target_);
      if (key_.disjointArguments) entry_->addFnAttr(KernelAliasing::kDisjointArguments);
    });
    if (key_.checks)
      if (Error error = tryStep("checks", [&] { return addChecks(); })) return error;
    step("printf", [&] { lowerPrintf(module_); });
    // Each function is tidied once, before it is copied to every caller. Handles become plain values on the way.
    for (Function& function : module_) {
      if (function.isDeclaration()) continue;
      function.removeFnAttr(Attribute::NoInline);
      dropHints(function);
      defineValues(function);
      if (!options_.plain) passes_.run(function, {Sroa});
    }
    step("guard division", [&] { for_each(module_, guardDivision); });
    if (Error error = tryStep("link built-ins", [&] { return linkBuiltins(module_); })) return error;
    return tryStep("inline", [&] {
      isolateEntry(*entry_, target_);
      if (options_.plain) keepCallsWherePossible(module_);
      Error error =
          inlineCalls(*entry_, factsOf(kernel_, key_, target_), options_.plain ? SIZE_MAX : kMaxOptimizedInstructions);
      dropHints(*entry_);
      removeUnreachedGlobals(*entry_);
      return error;
    });
  }

  Error addChecks() {
    Error error = instrument(*entry_, kernel_, key_, factsOf(kernel_, key_, target_)).moveInto(checkTables_);
    if (!options_.keepLines) StripDebugInfo(module_);
    return error;
  }

  // Returns whether the kernel has a loop that waits.
  bool prepareWaits() {
    if (options_.plain) return mayWait(module_);
    WaitingLoops loops;
    step("waiting loops", [&] { loops = findWaitingLoops(*entry_, passes_.analyses()); });
    if (loops.withinGroup.empty()) return loops.acrossGroups;
    stayScalar("it may wait for another work-item");
    if (kernel_.sharesWithinGroup || kernel_.privateBytes <= kMaxYieldingPrivateBytes) {
      step("yields", [&] { addYields(*entry_, loops.withinGroup); });
      passes_.run(*entry_, {Sroa});
    }
    return true;
  }

  void stayScalar(std::string reason) {
    key_.width = 1;
    result_ = {};
    result_.narrowReason = std::move(reason);
  }

  // Short vectors are split first, so that channels which the kernel drops are deleted, and each has its own shape.
  void optimizeScalar() {
    if (key_.width > 1) passes_.run(*entry_, {Scalarize, EarlyCse});
    passes_.run(*entry_, {InstCombine, SimplifyCfg});
    if (key_.width > 1) step("barrier loops", [&] { nestLoopsByBarriers(*entry_); });
    passes_.run(*entry_, {RotateAndHoist});
    for (unsigned round = 0; round < kUnrollRounds; ++round) {
      bool unrolled = false;
      step("unroll", [&] { unrolled = unrollLoops(*entry_, passes_.analyses()); });
      if (!unrolled) break;
      passes_.run(*entry_, {SimplifyCfg, EarlyCse, Sroa});
      if (key_.width > 1) passes_.run(*entry_, {Scalarize});
      passes_.run(*entry_, {InstCombine, CanonicalLoops});
    }
    passes_.run(*entry_, {DeadCode, SimplifyCfg});
  }

  void settlePairing() {
    result_.paired = gainsFromPairs(*entry_, vectorTargetOf(key_, target_));
    if (!result_.paired) key_.width /= 2;
  }

  // For code that runs one work-item at a time.
  void vectorizeAlongLoops(Function& function) {
    passes_.run(function, {CanonicalLoops, VectorizeLoops, InstSimplify, SimplifyCfg});
  }

  void vectorize() {
    ValueToValueMapTy copies;
    Function* scalar = CloneFunction(entry_, copies);
    const VectorTarget target = vectorTargetOf(key_, target_);
    RowLoops rows;
    passes_.run(*entry_, {CanonicalLoops});
    step("row loops", [&] { rows = prepareRowLoops(*entry_, passes_.analyses(), target); });
    if (rows.unrolled) passes_.run(*entry_, {InstSimplify, SimplifyCfg});
    for (Function* loop : rows.outlined) vectorizeAlongLoops(*loop);
    result_.serialLoops = rows.outlined.size();
    step("merge accesses", [&] { mergeAccesses(*entry_, passes_.aliasing(*entry_), target); });
    step("unchanging loads", [&] { markUnchangingLoads(*entry_, passes_.aliasing(*entry_)); });
    step("private layout", [&] { layOutPrivateMemory(*entry_, key_.width); });
    if (!key_.fullVectors) step("entry mask", [&] { maskLanesPastBox(*entry_, key_); });
    passes_.run(*entry_, {LowerSwitch, FixIrreducible, CanonicalLoops});
    step("linearize", [&] { linearize(*entry_, target); });
    passes_.run(*entry_, {InstSimplify});
    step("widen", [&] {
      if (Error refusal = widen(*entry_, target)) {
        stayScalar(toString(std::move(refusal)));
        scalar->takeName(entry_);
        std::swap(scalar, entry_);
        resolveForOneLane(*entry_);
      }
      scalar->eraseFromParent();
      for (Function* loop : rows.outlined) inlineRowLoop(*loop);
    });
  }

  Error finish() {
    // Before any optimisation: alias analysis holds that a vector which is larger than a variable cannot touch it.
    if (Error error = tryStep("local variables", [&] {
          return placeLocalVariables(*entry_, kernel_.localBytes).moveInto(result_.localAlignment);
        }))
      return error;
    if (key_.width > 1) {
      // What only lane 0 or only the vectors needed must not be kept across barriers.
      passes_.run(*entry_, {DeadCode, EarlyCse});
      if (key_.checks) passes_.run(*entry_, {Sink});  // the vectors that only a failed check needs
    }
    bool streams = false;
    if (key_.outgrowsCaches && options_.optimize)
      step("stream stores", [&] { streams = streamStores(*entry_, passes_.aliasing(*entry_)); });
    step("local atomics", [&] { lowerLocalAtomics(*entry_); });
    step("work-item loops", [&] {
      const WorkItemLoops loops = addWorkItemLoops(*entry_, key_);
      result_.scratchBytesPerGang = loops.scratchBytesPerGang;
      result_.hasBarriers = loops.hasBarriers;
      if (streams) fenceStreams(*entry_);
    });
    if (options_.optimize) passes_.run(*entry_, {DeadCode, SimplifyCfg, EarlyCse, Hoist});
    if (key_.width > 1 && !vectorTargetOf(key_, target_).hasMaskRegisters)
      step("promote masks", [&] { promoteMasks(*entry_); });
    step("alignment", [&] {
      for (Function& function : module_) replaceByOperand(function, Marker::Pin);
      removeUnreachedGlobals(*entry_);
      for_each(module_, expandConversions);
      for_each(module_, forgetVectorAlignment);
      if (options_.plain) for_each(module_, shortenBlocks);
    });
    if (Error error = passes_.takeError()) return error;
    result_.width = key_.width;
    result_.checkTables = std::move(checkTables_);
    std::string problems;
    raw_string_ostream out(problems);
    if (verifyModule(module_, &out)) return createStringError("Weft's compiler made invalid IR: " + problems);
    return Error::success();
  }

  Module& module_;
  const KernelInfo& kernel_;
  VariantKey key_;
  TargetMachine& target_;
  const LoweringOptions& options_;
  PassRunner passes_;
  Function* entry_ = nullptr;
  CheckTables checkTables_;
  LoweredKernel result_;
};

}  // namespace

Expected<LoweredKernel> lowerKernel(Module& module, const KernelInfo& kernel, const VariantKey& key,
                                    TargetMachine& target, const LoweringOptions& options) {
  return Lowering(module, kernel, key, target, options).run();
}

}  // namespace weft::cpu
