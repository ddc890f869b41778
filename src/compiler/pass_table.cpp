// Names each pass, and hands it its part of the compilation. The passes' own headers say what they do.
#include "compiler/pass_table.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "abi/check_svm.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/written_memory.hpp"
#include "compiler/instrument/count_costs.hpp"
#include "compiler/instrument/count_coverage.hpp"
#include "compiler/instrument/debug_entry.hpp"
#include "compiler/instrument/debug_info.hpp"
#include "compiler/instrument/instrument.hpp"
#include "compiler/instrument/line_table.hpp"
#include "compiler/lanes.hpp"
#include "compiler/passes/add_yields.hpp"
#include "compiler/passes/builtin_library.hpp"
#include "compiler/passes/define_values.hpp"
#include "compiler/passes/entry_function.hpp"
#include "compiler/passes/forget_alignment.hpp"
#include "compiler/passes/gang_calls.hpp"
#include "compiler/passes/generic_pointers.hpp"
#include "compiler/passes/gpu_conversions.hpp"
#include "compiler/passes/guard_division.hpp"
#include "compiler/passes/inline_calls.hpp"
#include "compiler/passes/keep_in_step.hpp"
#include "compiler/passes/local_atomics.hpp"
#include "compiler/passes/lower_printf.hpp"
#include "compiler/passes/opaque_handles.hpp"
#include "compiler/passes/park_values.hpp"
#include "compiler/passes/place_memory.hpp"
#include "compiler/passes/plain_code.hpp"
#include "compiler/passes/relax_halves.hpp"
#include "compiler/passes/retry_loops.hpp"
#include "compiler/passes/stream_stores.hpp"
#include "compiler/passes/switch_tables.hpp"
#include "compiler/passes/unroll_loops.hpp"
#include "compiler/passes/work_item_functions.hpp"
#include "compiler/passes/work_item_loops.hpp"
#include "compiler/passes/worker_copies.hpp"
#include "compiler/passes/wrapping_indices.hpp"
#include "compiler/target/cut_long_blocks.hpp"
#include "compiler/target/lower_halves.hpp"
#include "compiler/target/promote_masks.hpp"
#include "compiler/target/target.hpp"
#include "compiler/vectorizer/barrier_loops.hpp"
#include "compiler/vectorizer/branch_order.hpp"
#include "compiler/vectorizer/emulate_sub_groups.hpp"
#include "compiler/vectorizer/expose_shapes.hpp"
#include "compiler/vectorizer/group_lanes.hpp"
#include "compiler/vectorizer/linearize.hpp"
#include "compiler/vectorizer/loop_exits.hpp"
#include "compiler/vectorizer/merge_accesses.hpp"
#include "compiler/vectorizer/pack_vectors.hpp"
#include "compiler/vectorizer/prefetch.hpp"
#include "compiler/vectorizer/private_layout.hpp"
#include "compiler/vectorizer/share_loads.hpp"
#include "compiler/vectorizer/split_sums.hpp"
#include "compiler/vectorizer/widen.hpp"
#include "compiler/vectorizer/widen_collectives.hpp"
#include "compiler/width.hpp"
#include "support/text.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// More would take minutes to optimise.
constexpr size_t kMaxOptimizedInstructions = size_t{1} << 21;
// To yield to each other, all of a group's work-items need their private memory at once.
constexpr uint64_t kMaxYieldingPrivateBytes = 256 << 10;

BoundFacts factsOf(const Compilation& c) {
  BoundFacts facts;
  facts.subGroupSize = c.request.key.subGroupSize;
  facts.hasFma = hasFusedMultiplyAdd(c.machine);
  ArrayRef<uint32_t> words(c.request.key.boundWords.data(), c.request.key.boundWords.size());
  for (const ArgInfo& arg : c.request.kernel.args)
    if ((arg.kind == ArgKind::Image || arg.kind == ArgKind::Sampler) && !words.empty())
      facts.wordAtSlot[arg.offset] = words.consume_front();
  return facts;
}

void addEntry(Compilation& c) {
  const KernelInfo& info = c.request.kernel;
  Function* kernel = c.module.getFunction(info.name);
  if (!kernel || kernel->isDeclaration()) return require(createStringError("the program has no kernel " + info.name));
  c.entry = &createEntry(*kernel, info);
  if (c.request.key.disjointArguments) c.entry->addFnAttr(KernelAliasing::kDisjointArguments);
  if (c.request.key.sharesWithHost) c.entry->addFnAttr(WrittenMemory::kSharesWithHost);
  if (c.request.key.hasInnerPointer) c.entry->addFnAttr(kHasInnerPointer);
}

void addChecks(Compilation& c, Function& entry) {
  using enum CheckedCodeUse;
  const CheckedCodeUse use = c.request.preset == Preset::Debuggable ? Debugger
                             : c.traits.width > 1                   ? Vectorizer
                                                                    : Scalar;
  CheckedCode code;
  require(instrument(entry, c.request.kernel, c.request.checks, factsOf(c), use).moveInto(code));
  c.traits.checkTables = std::move(code.tables);
  c.checksNeedScalar = code.reasonToStayScalar;
  if (use == Debugger) entry.setSubprogram(c.kernelDescription);
}

void inlineAll(Compilation& c, Function& entry) {
  require(inlineCalls(entry, factsOf(c), c.request.preset == Preset::Plain ? SIZE_MAX : kMaxOptimizedInstructions));
}

void findWaits(Compilation& c, Function& entry) {
  c.waitingLoops = findWaitingLoops(entry, c.analyses.manager());
  c.traits.waits = c.waitingLoops.acrossGroups || !c.waitingLoops.withinGroup.empty();
}

// Work-items give way to one another at sub-group functions, so even an earlier one may have to be waited for.
void guessWaits(Compilation& c, Function& entry) {
  c.traits.waits = mayWait(c.module);
  if (c.traits.waits && c.request.kernel.hasCollectives && c.request.preset == Preset::Plain)
    c.waitingLoops.withinGroup = loopHeadersOf(entry);
}

void yieldInWaits(Compilation& c, Function& entry) {
  const KernelInfo& kernel = c.request.kernel;
  if (kernel.sharesWithinGroup || kernel.privateBytes <= kMaxYieldingPrivateBytes)
    addYields(entry, c.waitingLoops.withinGroup);
}

void splitOffRowLoops(Compilation& c, Function& entry) {
  c.rowLoops = prepareRowLoops(entry, c.analyses.manager(), c.vectorTarget());
  c.traits.serialLoops = c.rowLoops.outlined.size();
}

void splitLoopsWithManySums(Compilation& c, Function& entry) {
  if (!c.takes(true) || !maySplitSums(entry, c.vectorTarget(), c.takes(false))) return;
  c.runOn(&entry, {"simplifycfg"});
  for (const auto [sums, parts] : splitSums(entry, c.analyses.manager(), c.vectorTarget(), c.takes(false)))
    c.traits.choices.push_back(
        concat("a loop's ", sums, " sums are added up in ", parts, " parts, so that each fits the registers"));
}

void keepInMemoryOrder(Compilation& c, Function& entry) {
  if (c.request.checks || !c.takes(true)) return;
  const std::optional<double> saving = packVectors(entry, c.analyses.manager(), c.vectorTarget(), c.takes(false));
  if (!saving) return;
  c.runOn(&entry, {"adce"});
  c.traits.choices.push_back(concat("short vectors stay in memory order, which should save a gang ",
                                    std::lround(*saving), " cycles of shuffles"));
}

void addPrefetches(Compilation& c, Function& entry) {
  if (c.request.checks || !c.takes(c.request.key.hasLargeArgument)) return;
  if (const unsigned loads = prefetchAlongPaths(entry, c.analyses.manager(), c.vectorTarget()))
    c.traits.choices.push_back(concat("gathers that follow a path through a large argument are prefetched: ", loads));
}

void loopOverWorkItems(Compilation& c, Function& entry) {
  const WorkItemLoops loops =
      addWorkItemLoops(entry, c.request.key, c.traits.refillsLanes ? kWholeRow : c.traits.width, c.request.locates);
  c.traits.scratchBytesPerGang = loops.scratchBytesPerGang;
  c.traits.hasBarriers = loops.hasBarriers;
}

template <auto kPass>
void alone(Compilation& /*compilation*/, Function& function) {
  kPass(function);
}

template <auto kPass>
void onWhole(Compilation& compilation) {
  kPass(compilation.module);
}

template <auto kPass>
void onEach(Compilation& compilation) {
  for (Function& function : compilation.module)
    if (!function.isDeclaration()) kPass(function);
}

void meetWithoutVectors(Compilation& c, Function& f) {
  const SmallVector<const BasicBlock*> original(make_pointer_range(f));
  c.runOn(&f, {"fix-irreducible"});
  SmallPtrSet<const BasicBlock*, 8> made(from_range, make_pointer_range(f));
  for (const BasicBlock* block : original) made.erase(block);
  c.runOn(&f, {"loop-simplify"});
  emulateSubGroups(f, c.request.key.subGroupSize, made);
}

constexpr Pass kPasses[] = {
    {"weft-add-checks", addChecks},
    {"weft-add-entry", nullptr, addEntry},
    {"weft-allow-inlining", nullptr, onEach<[](Function& f) { f.removeFnAttr(Attribute::NoInline); }>},
    {"weft-barrier-loops", alone<nestLoopsByBarriers>},
    {"weft-choose-lanes", chooseLanes},
    {"weft-choose-pairing", chooseWhetherToPair},
    {"weft-choose-width", chooseWhetherToVectorize},
    {"weft-count-costs", nullptr, [](Compilation& c) { c.traits.costs = countCosts(c.module); }},
    {"weft-count-coverage", nullptr, [](Compilation& c) { c.traits.coverage = countCoverage(c.module); }},
    {"weft-cut-long-blocks", alone<cutLongBlocks>},
    {"weft-debug-box-entry",
     [](Compilation& c, Function& f) { addBoxEntry(f, c.request.kernel, static_cast<bool>(c.request.checks)); }},
    {"weft-debug-direct-calls", nullptr, onWhole<callWithoutStubs>},
    {"weft-debug-inline-kernel",
     [](Compilation& c, Function& f) {
       inlineKernelBody(f);
       f.setSubprogram(c.kernelDescription);
     }},
    {"weft-debug-keep-calls", nullptr,
     [](Compilation& c) { keepFunctionsApart(c.module, c.request.kernel.hasCollectives); }},
    {"weft-debug-local-variables", alone<pointToLocalVariables>},
    {"weft-debug-polls", nullptr, onWhole<announcePolls>},
    {"weft-debug-prepare-entry", [](Compilation& c, Function& f) { c.kernelDescription = prepareDebugEntry(f); }},
    {"weft-define-values", nullptr, onEach<defineValues>},
    {"weft-drop-hints", nullptr, onEach<dropHints>},
    {"weft-drop-pins", nullptr, onEach<[](Function& f) { replaceByOperand(f, Marker::Pin); }>},
    {"weft-drop-private-volatile", nullptr, onWhole<dropPrivateVolatile>},
    {"weft-drop-unreached", alone<removeUnreachedGlobals>},
    {"weft-emulate-sub-groups", meetWithoutVectors},
    {"weft-entry-mask", [](Compilation& c, Function& f) { maskLanesPastBox(f, c.request.key); }},
    {"weft-expand-conversions", nullptr, onEach<expandConversions>},
    {"weft-expose-shapes", [](Compilation& c, Function& f) { exposeShapes(f, c.vectorTarget()); }},
    {"weft-fence-streams", alone<fenceStreams>},
    {"weft-find-spaces", alone<findSpacesByAddress>},
    {"weft-find-waits", findWaits},
    {"weft-forget-alignment", nullptr, onEach<forgetVectorAlignment>},
    {"weft-gang-calls", nullptr, onEach<lowerGangCalls>},
    {"weft-gangs-as-sub-groups", alone<bindSubGroupsToGangs>},
    {"weft-generic-pointers", alone<resolveGenericPointers>},
    {"weft-gpu-conversions", nullptr, onEach<convertAsGpu>},
    {"weft-guard-division", nullptr, onEach<guardDivision>},
    {"weft-guess-waits", guessWaits},
    {"weft-guide-selection", alone<guideSelection>},
    {"weft-inline-calls", inlineAll},
    {"weft-inline-row-loops", nullptr,
     [](Compilation& c) {
       for (Function* loop : c.rowLoops.outlined) inlineRowLoop(*loop);
     }},
    {"weft-interleave-local", [](Compilation& c, Function& f) { interleaveLocalMemory(f, c.traits.width); }},
    {"weft-isolate-entry", [](Compilation& c, Function& f) { isolateEntry(f, c.machine); }},
    {"weft-keep-calls", nullptr, onWhole<keepCallsWherePossible>},
    {"weft-keep-in-step", nullptr, [](Compilation& c) { keepInStep(c.module, c.request.kernel.stepping); }},
    {"weft-linearize", [](Compilation& c, Function& f) { linearize(f, c.vectorTarget()); }},
    {"weft-link-builtins", nullptr, [](Compilation& c) { require(linkBuiltins(c.module, c.request.imitatesCard)); }},
    {"weft-local-atomics", alone<lowerLocalAtomics>},
    {"weft-local-variables",
     [](Compilation& c, Function& f) {
       uint64_t alignment = 1;
       require(placeLocalVariables(f, c.request.kernel.localBytes).moveInto(alignment));
       c.traits.localAlignment = std::max(c.traits.localAlignment, alignment);
     }},
    {"weft-loop-exits", nullptr, onWhole<keepCollectivesInLoops>},
    {"weft-lower-halves", nullptr,
     [](Compilation& c) {
       for (Function& function : c.module) lowerHalves(function, halfSupportOf(c.machine));
     }},
    {"weft-lower-printf", nullptr, onWhole<lowerPrintf>},
    {"weft-merge-accesses",
     [](Compilation& c, Function& f) { mergeAccesses(f, c.analyses.aliasing(f), c.vectorTarget()); }},
    {"weft-number-places", nullptr, [](Compilation& c) { c.traits.lines.frames = numberPlaces(c.module); }},
    {"weft-one-lane", nullptr, onEach<resolveForOneLane>},
    {"weft-opaque-handles", nullptr, onWhole<lowerOpaqueHandles>},
    {"weft-order-volatile", nullptr, onEach<orderVolatileAccesses>},
    {"weft-pack-vectors", keepInMemoryOrder},
    {"weft-park-values", alone<parkCarriedValues>},
    {"weft-prefetch", addPrefetches},
    {"weft-private-layout", [](Compilation& c, Function& f) { layOutPrivateMemory(f, c.traits.width); }},
    {"weft-program-variables", nullptr, [](Compilation& c) { importProgramVariables(c.module, describeImported); }},
    {"weft-promote-masks", alone<promoteMasks>},
    {"weft-refill-lanes", chooseWhetherToRefill},
    {"weft-relax-halves", nullptr, onEach<relaxHalves>},
    {"weft-retry-loops", alone<replaceRetryLoops>},
    {"weft-row-loops", splitOffRowLoops},
    {"weft-share-loads", [](Compilation& c, Function& f) { shareRepeatedLoads(f, c.analyses.aliasing(f)); }},
    {"weft-short-sides-first", alone<runShortSidesFirst>},
    {"weft-shorten-blocks", nullptr, onEach<shortenBlocks>},
    {"weft-split-sums", splitLoopsWithManySums},
    {"weft-stream-stores",
     [](Compilation& c, Function& f) { c.streamsStores = streamStores(f, c.analyses.aliasing(f)); }},
    {"weft-strip-lines", nullptr, onWhole<StripDebugInfo>},
    {"weft-switch-tables", alone<makeSwitchTables>},
    {"weft-unchanging-loads", [](Compilation& c, Function& f) { markUnchangingLoads(f, c.analyses.aliasing(f)); }},
    {"weft-unroll-loops", [](Compilation& c, Function& f) { c.unrolled = unrollLoops(f, c.analyses.manager()); }},
    {"weft-widen", [](Compilation& c, Function& f) { widen(f, c.vectorTarget()); }},
    {"weft-work-item-functions", [](Compilation& c, Function& f) { lowerWorkItemFunctions(f, c.request.key); }},
    {"weft-work-item-loops", loopOverWorkItems},
    {"weft-worker-copies", [](Compilation& c, Function& f) { allowWorkerCopies(f, c.request.kernel, c.traits); }},
    {"weft-wrapping-indices", [](Compilation& c, Function& f) { keepWrappingLoopsScalar(f, c.analyses.manager()); }},
    {"weft-yield-in-waits", yieldInWaits},
};

}  // namespace

const Pass* findPass(StringRef name) {
  const Pass* pass = std::ranges::find(kPasses, name, &Pass::name);
  return pass == std::end(kPasses) ? nullptr : pass;
}

}  // namespace weft::compiler
