#include "compiler/lanes.hpp"

#include <llvm/Support/FormatVariadic.h>

#include "compiler/analysis/markers.hpp"
#include "compiler/vectorizer/gang_cost.hpp"
#include "compiler/vectorizer/group_lanes.hpp"
#include "compiler/vectorizer/refill.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// The estimates are rough, and another layout means compiling again.
constexpr double kRequiredGain = 1.2;
constexpr double kCyclesPerCall = 30;
// Several groups at once need that many times the local memory, and the values that they keep across barriers.
constexpr uint64_t kFastCacheBytes = 32 << 10;
constexpr uint64_t kKeptBytesPerItem = 16;
constexpr double kCacheMissFactor = 1.3;

// The estimates are for one work-item.
struct Candidate {
  LaneLayout lanes;
  double cycles;
  double gathers;
};

class Comparison {
 public:
  Comparison(Compilation& compilation, Function& entry)
      : compilation_(compilation),
        key_(compilation.request.key),
        entry_(entry),
        frequencies_(entry, compilation.analyses.manager(),
                     ShapeAnalysis::estimate(entry, compilation.vectorTarget())) {}

  Candidate weigh(LaneLayout lanes, unsigned width) const {
    VectorTarget target = compilation_.vectorTarget();
    target.lanes = lanes;
    target.width = width;
    const ShapeAnalysis shapes = shapesInLayout(entry_, target, key_.lanes);
    GangCost gang;
    for (const BasicBlock& block : entry_)
      gang.add(costOf(block, shapes, target), frequencies_.of(block, shapes, width));
    Candidate cost{lanes, gang.cycles / busyLanes(lanes, width), gang.gathers};

    const uint64_t items = uint64_t{key_.localSize[0]} * key_.localSize[1] * key_.localSize[2];
    if (!key_.groupBoxes || items == 0) return cost;
    cost.cycles += kCyclesPerCall / static_cast<double>(lanes.acrossGroups ? items * width : items);
    if (lanes.acrossGroups &&
        (compilation_.request.kernel.localBytes + items * kKeptBytesPerItem) * width > kFastCacheBytes)
      cost.cycles *= kCacheMissFactor;
    return cost;
  }

 private:
  double busyLanes(LaneLayout lanes, unsigned width) const {
    const uint32_t row = key_.localSize[lanes.dimension];
    if (lanes.acrossGroups && key_.busyLanes != 0) return key_.busyLanes;
    if (lanes.acrossGroups || !key_.groupBoxes || row == 0) return width;
    return row / static_cast<double>(divideCeil(row, width));
  }

  Compilation& compilation_;
  const VariantKey& key_;
  Function& entry_;
  Frequencies frequencies_;
};

bool readsIdAlong(Function& entry, unsigned dimension) {
  return any_of(findMarkers(entry, Marker::Gang),
                [&](const CallInst* gang) { return cast<ConstantInt>(gang->getArgOperand(0))->equalsInt(dimension); });
}

std::string nameOf(LaneLayout lanes) {
  return formatv("{0} dimension {1}", lanes.acrossGroups ? "across work-groups in" : "along",
                 unsigned{lanes.dimension});
}

}  // namespace

void chooseLanes(Compilation& compilation, Function& entry) {
  const VariantKey& key = compilation.request.key;
  VariantTraits& traits = compilation.traits;
  if (key.offeredWidths == decltype(key.offeredWidths){} || !traits.narrowReason.empty() || traits.waits ||
      compilation.request.checks)
    return;
  const Comparison comparison(compilation, entry);
  const Candidate own = comparison.weigh(key.lanes, key.paired ? key.width / 2 : key.width);
  SmallVector<Candidate> others;
  for (const auto [number, width] : enumerate(key.offeredWidths))
    if (const LaneLayout lanes = LaneLayout::numbered(number);
        width != 0 && (lanes.acrossGroups || readsIdAlong(entry, lanes.dimension)))
      others.push_back(comparison.weigh(lanes, width));
  std::ranges::sort(others, {}, [](const Candidate& other) { return std::pair(other.cycles, other.lanes.number()); });
  const auto pays = [&](const Candidate& other) {
    return compilation.takes(other.cycles * kRequiredGain < own.cycles);
  };
  const auto spansGroups = [](const Candidate& other) { return other.lanes.acrossGroups; };
  if (any_of(
          others,
          [&](const Candidate& other) { return spansGroups(other) && compilation.takes(other.cycles < own.cycles); }) &&
      !canRunGroupsAsLanes(entry, compilation.analyses.aliasing(entry)))
    erase_if(others, spansGroups);
  if (others.empty()) return;

  const auto [chosen, other] = pays(others.front()) ? std::pair(others.front(), own) : std::pair(own, others.front());
  traits.lanes = chosen.lanes;
  traits.choices.push_back(formatv(
      "the lanes lie {0}: a work-item should take {1:F1} cycles with {2:F1} gathers, against {3:F1} with {4:F1} {5}",
      nameOf(chosen.lanes), chosen.cycles, chosen.gathers, other.cycles, other.gathers, nameOf(other.lanes)));
}

void chooseWhetherToRefill(Compilation& compilation, Function& entry) {
  const VariantRequest& request = compilation.request;
  if (request.checks || request.kernel.printsOutput || request.kernel.hasCollectives ||
      request.key.lanes.acrossGroups || compilation.traits.waits)
    return;
  const RefillEstimate estimate = estimateRefill(entry, compilation.analyses.manager(), compilation.vectorTarget());
  if (!estimate.loop ||
      !compilation.takes(estimate.endsAtRandom && estimate.cyclesRefilled * kRequiredGain < estimate.cyclesWaiting))
    return;
  refillLanes(*estimate.loop, request.key, compilation.traits.width);
  compilation.traits.refillsLanes = true;
  compilation.traits.choices.push_back(
      formatv("a lane that leaves the main loop starts the next work-item: one should take {0:F1} cycles, "
              "against {1:F1} if it waited for the others",
              estimate.cyclesRefilled, estimate.cyclesWaiting));
}

}  // namespace weft::compiler
