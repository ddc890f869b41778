#include "devices/cpu/cpu_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/observer.hpp"
#include "core/settings.hpp"
#include "devices/cpu/client/requests.hpp"
#include "devices/cpu/exec/kernel_launch.hpp"

namespace weft::cpu {
namespace {

// Every pair is compared, at each launch.
constexpr size_t kMaxComparedArguments = 64;
constexpr size_t kUncachedBytes = 8 << 20;

bool areDisjoint(std::span<Memory* const> objects) {
  if (objects.size() > kMaxComparedArguments) return false;
  for (size_t i = 0; i < objects.size(); ++i) {
    const Memory* a = objects[i];
    if (!a) continue;
    for (const Memory* b : objects.first(i))
      if (b && a->overlaps(*b)) return false;
  }
  return true;
}

size_t largestArgument(const KernelArguments& arguments) {
  size_t largest = 0;
  for (const Memory* memory : arguments.memory)
    if (memory) largest = std::max(largest, memory->size());
  return largest;
}

uint8_t offsetBitsFor(const KernelArguments& arguments) {
  if (arguments.svm.hasSystemPointer) return 64;
  return std::max<size_t>(32, std::bit_width(largestArgument(arguments) + VariantKey::kOffsetMargin) + 1);
}

// Even generic code depends on these.
void bindSharing(VariantKey& key, const KernelArguments& arguments) {
  key.sharesWithHost =
      arguments.svm.hasSystemPointer ||
      std::ranges::any_of(arguments.memory, [](const Memory* memory) { return memory && memory->isFineGrained(); });
  key.hasInnerPointer = arguments.svm.hasInnerPointer && !observers.empty();
}

size_t largestGroup(const KernelInfo& kernel) {
  if (!kernel.sharesWithinGroup) return settings().limits.groupSize;
  // Half of the room is left for idle lanes and for the values that live across barriers.
  size_t room = KernelLaunch::kMaxScratchBytes / 2;
  for (const auto& observer : observers) room /= observer->privateMemoryFactor(kernel);
  return std::min(settings().limits.groupSize, std::bit_floor(room / std::max<size_t>(kernel.privateBytes, 1)));
}

}  // namespace

CpuKernel::CpuKernel(std::shared_ptr<const ProgramContents> program, const KernelInfo& info,
                     std::shared_ptr<std::byte> variables)
    : info_(info),
      subGroupSize_(info.requiredSubGroupSize != 0 ? info.requiredSubGroupSize
                    : answersAsGpu() ? kWarpSize
                                     : std::max<unsigned>(targetCpu().vectorWidth, kSubGroupSizes.front())),
      maxWidth_(settings().width != 0 ? settings().width
                : info.hasCollectives ? subGroupSize_
                                      : targetCpu().vectorWidth),
      maxGroupSize_(largestGroup(info)),
      offersPairs_(settings().width == 0),
      tuning_(settings().tuning),
      variants_(std::move(program), info, std::move(variables)) {
  for (const ArgInfo& arg : info.args)
    if (arg.kind == ArgKind::Image || arg.kind == ArgKind::Sampler) boundOffsets_.push_back(arg.offset);
}

size_t CpuKernel::preferredGroupMultiple() const {
  return info_.hasCollectives || answersAsGpu() ? subGroupSize_ : maxWidth_;
}

LaunchPlan CpuKernel::plan(const NDRange& given, size_t localBytes, unsigned workers, std::optional<LaneLayout> lanes,
                           bool generic) const {
  const LaunchRange range{given.dimensions,
                          given.globalSize,
                          given.globalOffset,
                          given.localSize,
                          maxGroupSize_,
                          waits_.load(std::memory_order_relaxed),
                          lanes,
                          subGroupSize_};
  LaunchPlan plan = planLaunch(info_, range, maxWidth_, workers, generic);
  if (generic) return plan;
  if (tuning_ != Tuning::Never) offerLayouts(plan, info_, localBytes, maxWidth_, workers, tuning_ == Tuning::Always);
  if (offersPairs_ && plan.key.width == maxWidth_) offerPairs(plan, info_);
  return plan;
}

Size3 CpuKernel::groupSizeFor(const NDRange& range, size_t localBytes, unsigned workers) const {
  return plan(range, localBytes, workers, std::nullopt, /*generic=*/false).range.localSize;
}

std::unique_ptr<Command> CpuKernel::makeLaunch(const NDRange& range, const KernelArguments& arguments,
                                               unsigned workers) {
  const uint64_t workItems = range.globalSize[0] * range.globalSize[1] * range.globalSize[2];
  std::shared_ptr<Variant> variant;
  LaunchPlan chosen = settle(range, arguments.localBytes, workers, [&](VariantKey& key, bool generic) {
    bindSharing(key, arguments);
    if (generic)
      key.offsetBits = offsetBitsFor(arguments) == 32 ? 32 : 64;
    else
      bindArguments(key, arguments);
    variant = variants_.get(key, workItems, generic ? Variants::IfNew::Compile : Variants::IfNew::MayDefer);
    return variant ? &variant->traits : nullptr;
  });
  if (!observers.empty()) return makeObservedLaunch(range, arguments, variant, chosen);
  return std::make_unique<KernelLaunch>(info_, std::move(variant), std::move(chosen), arguments);
}

std::unique_ptr<Command> CpuKernel::makeObservedLaunch(const NDRange& range, const KernelArguments& arguments,
                                                       const std::shared_ptr<Variant>& variant,
                                                       const LaunchPlan& plan) const {
  const LaunchDetails details{*variant->program,    info_,     variant->traits,          range,
                              plan.range.localSize, arguments, variant->variables.get(), plan.key,
                              variant->image.get()};
  std::vector<ArgumentChunk> block(arguments.block.begin(), arguments.block.end());
  notify(&Observer::extendArguments, block, details);
  KernelArguments extended = arguments;
  extended.block = block;
  std::unique_ptr<Command> launch = std::make_unique<KernelLaunch>(info_, variant, plan, extended);
  notify(&Observer::wrapLaunch, launch, details);
  return launch;
}

void CpuKernel::bindArguments(VariantKey& key, const KernelArguments& arguments) const {
  // Nothing is known of where system memory starts and ends.
  const bool knowsBounds = !arguments.svm.hasSystemPointer;
  key.slack = knowsBounds &&
              std::ranges::all_of(arguments.memory, [](const Memory* memory) { return !memory || memory->hasSlack(); });
  key.disjointArguments = knowsBounds && areDisjoint(arguments.memory);
  key.offsetBits = offsetBitsFor(arguments);
  key.hasLargeArgument = largestArgument(arguments) >= kUncachedBytes;
  const auto* block = reinterpret_cast<const std::byte*>(arguments.block.data());
  for (const uint32_t offset : boundOffsets_) std::memcpy(&key.boundWords.emplace_back(), block + offset, 4);
}

}  // namespace weft::cpu
