// The order of the passes. A preset only leaves some out or puts some in.
#include "compiler/pipeline.hpp"

#include <llvm/IR/Module.h>

#include "compiler/passes/generic_pointers.hpp"

namespace weft::compiler {
namespace {

using llvm::Function;

// An outer loop's unrolling can give an inner one its constant count.
constexpr unsigned kUnrollRounds = 3;

class Pipeline {
 public:
  explicit Pipeline(Compilation& compilation)
      : compilation_(compilation),
        request_(compilation.request),
        isPlain_(request_.preset == Preset::Plain),
        isDebuggable_(request_.preset == Preset::Debuggable),
        usesRegisters_(!isPlain_ && !isDebuggable_),
        optimizes_(usesRegisters_ && request_.preset != Preset::Unoptimized) {}

  void runAll() {
    addEntryAndChecks();
    flatten();
    settleWidth();
    if (optimizes_) optimizeScalar();
    compilation_.traits.hasLoops = isDebuggable_ || hasBackEdge(*compilation_.entry);
    if (isVector()) run({"weft-expose-shapes"});
    if (optimizes_) run({"weft-choose-lanes"});
    if (compilation_.wantsOtherLanes()) return;
    run({"weft-choose-pairing"});
    if (rewritesAtomics() && !request_.key.sharesWithHost) run({"weft-worker-copies"});
    run({"weft-order-volatile"});
    if (isVector())
      vectorize();
    else if (optimizes_)
      vectorizeAlongLoops(*compilation_.entry);
    loopOverWorkItems();
    finish();
  }

  void inlineOwnFunctions() {
    addEntryAndChecks();
    run({"weft-allow-inlining", "weft-inline-calls", "sroa", "infer-address-spaces"});
  }

  bool waitsWithinGroup() {
    addEntryAndChecks();
    flatten();
    run({"weft-find-waits"});
    return !compilation_.waitingLoops.withinGroup.empty();
  }

 private:
  void run(llvm::ArrayRef<llvm::StringRef> passes) { compilation_.run(passes); }
  bool isVector() const { return compilation_.traits.width > 1; }
  bool rewritesAtomics() const { return optimizes_ && !request_.checks && compilation_.takes(true); }

  // The checks go in before anything has optimised the faults away.
  void addEntryAndChecks() {
    if (request_.coverage == Coverage::Count) run({"weft-count-coverage"});
    if (request_.countsCosts) run({"weft-count-costs"});
    if (request_.kernel.stepping.any()) run({"weft-keep-in-step"});
    if (request_.kernel.hasCollectives) run({"weft-loop-exits"});
    const bool keepsLines = isDebuggable_ || request_.findsScatteredLines || request_.locates;
    if (!keepsLines && !request_.checks) run({"weft-strip-lines"});
    run({"weft-opaque-handles", "weft-add-entry"});
    if (isDebuggable_) run({"weft-debug-prepare-entry"});
    run({"weft-isolate-entry"});
    if (request_.checks) {
      run({"weft-add-checks"});
      if (!keepsLines) run({"weft-strip-lines"});
    } else if (isDebuggable_) {
      run({"weft-debug-inline-kernel"});
    }
  }

  // Leaves one function that runs one work-item, with its built-ins inlined and specialised.
  void flatten() {
    if (request_.imitatesCard) run({"weft-gpu-conversions"});
    run({"weft-lower-printf", "weft-allow-inlining", "weft-drop-hints", "weft-define-values"});
    if (optimizes_) run({"weft-drop-private-volatile", "weft-relax-halves"});
    // Each function is tidied once, before it is copied to every caller. Handles become plain values on the way.
    for (Function& function : compilation_.module)
      if (usesRegisters_ && !function.isDeclaration()) compilation_.runOn(&function, {"sroa"});
    run({"weft-guard-division", "weft-link-builtins", "weft-isolate-entry"});
    if (isPlain_) run({"weft-keep-calls"});
    if (isDebuggable_) run({"weft-debug-keep-calls"});
    run({"weft-inline-calls", "weft-drop-hints", "weft-drop-unreached"});
    if (!isDebuggable_) run({"weft-work-item-functions"});
    if (usesRegisters_) run({"sroa"});
    if (usesRegisters_ && hasGenericPointers(*compilation_.entry)) nameAddressSpaces();
    if (!isDebuggable_) run({"weft-find-spaces"});
    if (optimizes_) run({"early-cse", "simplifycfg", "weft-switch-tables"});
    if (rewritesAtomics()) run({"weft-retry-loops"});
  }

  // Twice, since the pointers that a private array or struct holds come into sight once that is in registers.
  void nameAddressSpaces() {
    for (unsigned round = 0; round < 2; ++round) {
      run({"infer-address-spaces", "weft-generic-pointers"});
      if (optimizes_) run({"weft-drop-private-volatile"});
      run({"sroa"});
    }
  }

  void settleWidth() {
    run({usesRegisters_ ? "weft-find-waits" : "weft-guess-waits", "weft-choose-width"});
    const bool yields = !compilation_.waitingLoops.withinGroup.empty();
    if (yields) run({"weft-yield-in-waits"});
    if (yields && usesRegisters_) run({"sroa"});
    if (request_.kernel.hasCollectives && isVector()) run({"weft-gangs-as-sub-groups"});
    if (request_.kernel.hasCollectives && !isVector()) {
      run({"lower-switch", "weft-barrier-loops", "weft-emulate-sub-groups"});
      if (!isDebuggable_) run({"weft-work-item-functions"});
    }
    if (!isVector()) run({"weft-one-lane"});
  }

  // Short vectors are split first, so that channels which the kernel drops are deleted, and each has its own shape.
  void optimizeScalar() {
    if (isVector()) run({"scalarizer", "early-cse"});
    run({"instcombine", "simplifycfg"});
    if (isVector()) run({"weft-barrier-loops"});
    run({"loop-rotate", "licm"});
    if (rewritesAtomics()) run({"weft-retry-loops"});  // again, for those that had their test at the top
    for (unsigned round = 0; round < kUnrollRounds; ++round) {
      run({"weft-unroll-loops"});
      if (!compilation_.unrolled) break;
      run({"simplifycfg", "early-cse", "sroa"});
      if (isVector()) run({"scalarizer"});
      run({"instcombine", "loop-simplify", "lcssa"});
    }
    run({"adce", "simplifycfg"});
  }

  // For code that runs one work-item at a time.
  void vectorizeAlongLoops(Function& function) {
    compilation_.runOn(&function, {"loop-simplify", "lcssa", "weft-wrapping-indices", "loop-vectorize", "instsimplify",
                                   "simplifycfg"});
  }

  void vectorize() {
    if (request_.key.lanes.acrossGroups) run({"weft-local-variables", "weft-interleave-local"});
    run({"weft-share-loads", "loop-simplify", "weft-prefetch", "weft-refill-lanes", "loop-simplify", "lcssa",
         "weft-row-loops"});
    if (compilation_.rowLoops.unrolled) run({"instsimplify", "simplifycfg"});
    for (Function* loop : compilation_.rowLoops.outlined) vectorizeAlongLoops(*loop);
    run({"weft-merge-accesses", "weft-unchanging-loads", "weft-private-layout"});
    if (!request_.key.fullVectors) run({"weft-entry-mask"});
    run({"weft-short-sides-first"});
    run({"lower-switch", "fix-irreducible", "loop-simplify", "lcssa", "weft-linearize", "instsimplify"});
    run({"weft-pack-vectors", "weft-widen", "weft-inline-row-loops"});
  }

  void loopOverWorkItems() {
    if (isDebuggable_) return run({"weft-debug-local-variables", "weft-local-variables"});
    // Before any optimisation: alias analysis holds that a vector which is larger than a variable cannot touch it.
    run({"weft-local-variables"});
    // What only lane 0 or only the vectors needed must not be kept across barriers.
    if (isVector()) run({"adce", "early-cse"});
    if (isVector()) run({"weft-split-sums", "weft-park-values"});
    if (isVector() && request_.checks) run({"sink"});  // the vectors that only a failed check needs
    if (request_.key.outgrowsCaches && optimizes_) run({"weft-stream-stores"});
    run({"weft-local-atomics", "weft-work-item-loops"});
    if (compilation_.streamsStores) run({"weft-fence-streams"});
    if (optimizes_) run({"adce", "simplifycfg", "early-cse", "licm"});
  }

  void finish() {
    if (request_.checks || request_.coverage == Coverage::Count || request_.countsCosts) run({"weft-gang-calls"});
    run({"weft-lower-halves"});
    if (usesRegisters_) run({"weft-cut-long-blocks"});
    if (isVector() && !compilation_.vectorTarget().hasMaskRegisters) run({"weft-promote-masks"});
    run({"weft-drop-pins", "weft-drop-unreached", "weft-expand-conversions", "weft-forget-alignment"});
    if (isVector()) run({"weft-guide-selection"});
    if (isPlain_) run({"weft-shorten-blocks"});
    run({"weft-program-variables"});
    if (isDebuggable_ && compilation_.traits.waits) run({"weft-debug-polls"});
    if (isDebuggable_) run({"weft-debug-box-entry", "weft-debug-direct-calls"});
    if (!isDebuggable_ && request_.locates)
      run({"weft-number-places"});
    else if (!isDebuggable_ && request_.findsScatteredLines)
      run({"weft-strip-lines"});
    compilation_.verify("the last pass");
  }

  Compilation& compilation_;
  const VariantRequest& request_;
  bool isPlain_;
  bool isDebuggable_;
  bool usesRegisters_;  // for variables
  bool optimizes_;
};

}  // namespace

void runPipeline(Compilation& compilation) { Pipeline(compilation).runAll(); }
void inlineOwnFunctions(Compilation& compilation) { Pipeline(compilation).inlineOwnFunctions(); }
bool waitsWithinGroup(Compilation& compilation) { return Pipeline(compilation).waitsWithinGroup(); }

}  // namespace weft::compiler
