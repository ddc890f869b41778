#include "devices/cpu/exec/launch_plan.hpp"

#include <algorithm>
#include <bit>

namespace weft::cpu {
namespace {

constexpr size_t kDefaultGroupItems = 256;
// Enough boxes to even out uneven work, each large enough to hide the call.
constexpr size_t kBoxesPerWorker = 32;
constexpr size_t kMinBoxItems = 64;
constexpr size_t kMaxBoxItems = 8192;
// A row shorter than this leaves most lanes idle, so a longer dimension is better even if it needs gathers.
constexpr size_t kMinRowItems = 4;
// Each variant of such a kernel takes a tenth of a second or more to compile.
constexpr uint64_t kLargeKernelInstructions = 10'000;
// Lanes across groups each have a group's local and private memory, and all of it should fit the second-level cache.
constexpr size_t kMaxBytesPerLane = 32 << 10;
constexpr size_t kMinBusyLanes = 3;
constexpr size_t kUncachedItems = size_t{1} << 23;
constexpr size_t kSmallIdLimit = (size_t{1} << 31) - 256;

size_t volume(const Size3& size) { return size[0] * size[1] * size[2]; }
size_t divideUp(size_t value, size_t step) { return value / step + (value % step != 0); }

size_t largestDivisor(size_t value, size_t limit, size_t multipleOf) {
  for (size_t divisor = std::min(value, limit) / multipleOf * multipleOf; divisor > 0; divisor -= multipleOf)
    if (value % divisor == 0) return divisor;
  return 0;
}

Size3 lastGroupOf(const LaunchRange& range) {
  Size3 size;
  for (size_t d = 0; d < 3; ++d) size[d] = (range.globalSize[d] - 1) % range.localSize[d] + 1;
  return size;
}

// Whole vectors along x if the range allows, and no fewer groups than workers if it is large enough.
Size3 chooseLocalSize(const Size3& global, size_t maxGroupSize, unsigned width, unsigned workers) {
  size_t room = std::clamp<size_t>(volume(global) / workers, kMinBoxItems, kDefaultGroupItems);
  room = std::min(room, maxGroupSize);
  Size3 local;
  for (size_t d = 0; d < 3; ++d) {
    const size_t wholeVectors = d == 0 ? largestDivisor(global[d], room, width) : 0;
    local[d] = wholeVectors != 0 ? wholeVectors : largestDivisor(global[d], room, 1);
    room /= local[d];
  }
  return local;
}

uint8_t chooseLaneDimension(const Size3& extent) {
  if (extent[0] >= kMinRowItems) return 0;
  const auto longest = std::ranges::max_element(extent);
  return *longest >= kMinRowItems ? longest - extent.begin() : 0;
}

unsigned widthFor(size_t extent, unsigned maxWidth) { return std::bit_ceil(std::min<size_t>(extent, maxWidth)); }

// Vectors that cross from one group to the next make local ids and group ids irregular. That is worth it only for
// groups so narrow that most lanes would idle.
bool needsGroupBoxes(const KernelInfo& kernel, const Size3& local, unsigned maxWidth) {
  if (kernel.sharesWithinGroup) return true;
  const size_t row = local[chooseLaneDimension(local)];
  return kernel.observesGroups && row % maxWidth != 0 && row >= kMinRowItems;
}

// Self-tests and tuners launch 1, 2, 4... work-items. A large kernel is not worth compiling at each of those widths.
unsigned widthWorthCompiling(const KernelInfo& kernel, size_t items, unsigned maxWidth) {
  return kernel.instructions >= kLargeKernelInstructions && items <= maxWidth / 2 ? 1 : maxWidth;
}

// Boxes that ignore the groups' borders: runs of whole rows where they fit, so that memory is walked in order.
void planFreeBoxes(LaunchPlan& plan, size_t givenGroupItems, unsigned maxWidth, unsigned workers) {
  const Size3& global = plan.range.globalSize;
  const size_t items = volume(global);
  plan.key.lanes = plan.range.lanes.value_or(LaneLayout{chooseLaneDimension(global)});
  const unsigned lane = plan.key.lanes.dimension;
  // Code written for CPUs launches one long-running work-item or group for each core, and one box must not swallow all.
  const size_t leastItems =
      std::clamp<size_t>(givenGroupItems != 0 ? givenGroupItems : items / workers, 1, kMinBoxItems);
  const size_t share = std::bit_ceil(std::max(leastItems, std::min<size_t>(items / workers, maxWidth)));
  const unsigned width = widthFor(std::min(global[lane], share), maxWidth);

  size_t room = std::clamp(items / (workers * kBoxesPerWorker), leastItems, kMaxBoxItems);
  const size_t step = room >= kMinBoxItems ? 2 * width : width;  // so that pairs of vectors fit
  plan.boxSize[lane] = divideUp(std::min(global[lane], room), step) * step;
  room = std::max<size_t>(room / plan.boxSize[lane], 1);
  for (const size_t d : plan.key.lanes.walkingOrder()) {
    if (d == lane) continue;
    plan.boxSize[d] = std::min(global[d], room);
    room /= plan.boxSize[d];
  }
  plan.key.width = width;
  plan.key.fullVectors = global[lane] % width == 0;
}

// How many work-items there are to put side by side in lanes.
size_t rowLength(const LaunchPlan& plan, LaneLayout lanes) {
  const size_t global = plan.range.globalSize[lanes.dimension];
  const size_t local = plan.range.localSize[lanes.dimension];
  if (lanes.acrossGroups)
    return std::min<size_t>(global / local, plan.key.busyLanes != 0 ? plan.key.busyLanes : SIZE_MAX);
  return plan.key.groupBoxes ? local : global;
}

// Code written for CPUs launches a few long-running groups for each core, each of one work-item or a few. Such a share
// of one row of groups is worth a vector, even one that it does not fill. Zero for any other range.
size_t fewGroupsPerWorker(const LaunchRange& range, unsigned maxWidth, unsigned workers) {
  const size_t groups = range.globalSize[0] / range.localSize[0];
  const size_t share = divideUp(groups, workers);
  const bool isOneRow = volume(range.globalSize) == groups * volume(range.localSize);
  return isOneRow && volume(range.localSize) < kMinRowItems && share >= kMinBusyLanes &&
                 groups < size_t{maxWidth} * workers
             ? share
             : 0;
}

void planGroupBoxes(LaunchPlan& plan, unsigned maxWidth, unsigned workers) {
  const Size3& local = plan.range.localSize;
  plan.boxSize = local;
  plan.key.groupBoxes = true;
  plan.key.lanes = plan.range.lanes.value_or(LaneLayout{chooseLaneDimension(local)});
  if (plan.key.lanes.acrossGroups) plan.key.busyLanes = fewGroupsPerWorker(plan.range, maxWidth, workers);
  const size_t row = rowLength(plan, plan.key.lanes);
  plan.key.width = widthFor(row, maxWidth);
  const unsigned d = plan.key.lanes.dimension;
  const size_t lastRow = plan.key.lanes.acrossGroups ? plan.range.globalSize[d] / local[d] : lastGroupOf(plan.range)[d];
  plan.key.fullVectors = row % plan.key.width == 0 && lastRow % plan.key.width == 0;
}

// Each vector is one sub-group, or there are no vectors.
void planSubGroups(LaunchPlan& plan, unsigned size, unsigned maxWidth, bool generic) {
  const Size3& local = plan.range.localSize;
  const bool rowsHoldWhole = local[0] % size == 0 && lastGroupOf(plan.range)[0] % size == 0;
  plan.boxSize = local;
  plan.key.groupBoxes = true;
  plan.key.subGroupSize = size;
  plan.key.width = maxWidth < size ? 1 : size;
  plan.key.flatGroups = generic || (volume(local) != local[0] && !rowsHoldWhole);
  plan.key.fullVectors = rowsHoldWhole || (plan.key.shortGroups == 0 && volume(local) % size == 0);
}

bool hasSmallIds(const LaunchRange& range) {
  for (size_t d = 0; d < 3; ++d)
    if (range.globalSize[d] >= kSmallIdLimit || range.globalOffset[d] >= kSmallIdLimit - range.globalSize[d])
      return false;
  return true;
}

}  // namespace

LaunchPlan planLaunch(const KernelInfo& kernel, const LaunchRange& range, unsigned maxWidth, unsigned workers,
                      bool generic) {
  LaunchPlan plan{range};
  const bool groupsMatter = kernel.sharesWithinGroup || kernel.observesGroups || range.needsWholeGroups;
  Size3& local = plan.range.localSize;
  const unsigned row = kernel.stepping.any() ? range.subGroupSize : maxWidth;
  if (local[0] == 0)
    local = groupsMatter ? chooseLocalSize(range.globalSize, range.maxGroupSize, row, workers) : Size3{1, 1, 1};

  if (kernel.allowsShortGroups && groupsMatter)
    for (size_t d = 0; d < 3; ++d) plan.key.shortGroups |= (range.globalSize[d] % local[d] != 0) << d;
  if (kernel.hasCollectives)
    planSubGroups(plan, range.subGroupSize, maxWidth, generic);
  else if (range.needsWholeGroups || (generic ? groupsMatter : needsGroupBoxes(kernel, local, maxWidth)))
    planGroupBoxes(plan, maxWidth, workers);
  else
    planFreeBoxes(plan, volume(range.localSize), widthWorthCompiling(kernel, volume(range.globalSize), maxWidth),
                  workers);
  for (size_t d = 0; d < 3; ++d) plan.boxCount[d] = divideUp(range.globalSize[d], plan.boxSize[d]);

  plan.key.smallIds = hasSmallIds(range);
  if (generic) {
    plan.key.fullVectors = false;
    return plan;
  }
  plan.key.outgrowsCaches = volume(range.globalSize) >= kUncachedItems;
  plan.key.zeroOffset = range.globalOffset == Size3{};
  if (groupsMatter) std::ranges::copy(local, plan.key.localSize.begin());
  return plan;
}

void offerLayouts(LaunchPlan& plan, const KernelInfo& kernel, size_t localBytes, unsigned maxWidth, unsigned workers,
                  bool isEager) {
  // People read what a kernel prints, and expect it in the order of the ids.
  if (plan.range.lanes || plan.range.needsWholeGroups || kernel.printsOutput || kernel.hasCollectives ||
      !plan.key.smallIds || maxWidth == 1)
    return;
  const bool canSpanGroups = plan.key.groupBoxes && plan.key.shortGroups == 0 &&
                             localBytes + kernel.privateBytes * volume(plan.range.localSize) <= kMaxBytesPerLane;
  if (canSpanGroups) plan.key.busyLanes = fewGroupsPerWorker(plan.range, maxWidth, workers);
  const bool fillsWorkers = isEager || plan.key.busyLanes != 0 || plan.boxes() >= size_t{maxWidth} * workers;
  for (unsigned number = 0; number < LaneLayout::kCount; ++number) {
    const LaneLayout lanes = LaneLayout::numbered(number);
    if (lanes == plan.key.lanes || (lanes.acrossGroups && !(canSpanGroups && fillsWorkers))) continue;
    const size_t row = rowLength(plan, lanes);
    const size_t leastGroups = plan.key.busyLanes != 0 ? kMinBusyLanes : maxWidth;
    if (row >= (isEager ? 2 : lanes.acrossGroups ? leastGroups : kMinRowItems))
      plan.key.offeredWidths[number] = widthFor(row, maxWidth);
  }
}

void offerPairs(LaunchPlan& plan, const KernelInfo& kernel) {
  if (plan.key.subGroupSize != 0) return;
  if (kernel.instructions >= kLargeKernelInstructions) return;  // it would be compiled again, only to decline
  if (plan.key.lanes.acrossGroups) return;                      // the groups' memory would crowd the cache
  const unsigned lane = plan.key.lanes.dimension;
  const unsigned pair = 2 * plan.key.width;
  if (((plan.range.globalSize[lane] | plan.boxSize[lane] | plan.key.localSize[lane]) & (pair - 1)) != 0) return;
  plan.key.width = pair;
  plan.key.paired = true;
}

void LaunchPlan::fitBoxesTo(unsigned width) {
  const unsigned d = key.lanes.dimension;
  groupsPerBox = key.busyLanes != 0 ? std::min<unsigned>(key.busyLanes, width) : width;
  boxCount[d] = divideUp(range.globalSize[d], range.localSize[d] * groupsPerBox);
}

uint64_t LaunchPlan::gangsPerGroup(unsigned width) const {
  if (key.lanes.acrossGroups) return volume(range.localSize);
  const size_t row = key.flatGroups ? volume(range.localSize) : range.localSize[key.lanes.dimension];
  return volume(range.localSize) / row * divideUp(row, width);
}

void LaunchPlan::describe(WorkContext& context) const {
  context.dimensions = range.dimensions;
  for (size_t d = 0; d < 3; ++d) {
    context.globalSize[d] = range.globalSize[d];
    context.globalOffset[d] = range.globalOffset[d];
    context.localSize[d] = range.localSize[d];
    context.groupCount[d] = key.groupBoxes && groupsPerBox == 1 ? boxCount[d]
                            : range.localSize[d] == 1           ? range.globalSize[d]
                                                                : divideUp(range.globalSize[d], range.localSize[d]);
  }
}

void LaunchPlan::run(KernelEntry entry, const std::byte* arguments, WorkContext& context, uint64_t first,
                     uint64_t last) const {
  Size3 box{};
  if (first != 0) box = {first % boxCount[0], first / boxCount[0] % boxCount[1], first / boxCount[0] / boxCount[1]};
  for (uint64_t index = first; index < last; ++index) {
    for (size_t d = 0; d < 3; ++d) {
      context.groupId[d] = d == key.lanes.dimension ? box[d] * groupsPerBox : box[d];
      context.begin[d] = context.groupId[d] * boxSize[d];
      context.end[d] = context.begin[d] + std::min(boxSize[d], range.globalSize[d] - context.begin[d]);
    }
    entry(arguments, &context);
    for (size_t d = 0; d < 3 && ++box[d] == boxCount[d]; ++d) box[d] = 0;
  }
}

}  // namespace weft::cpu
