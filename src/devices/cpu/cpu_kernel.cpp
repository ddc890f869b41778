#include "devices/cpu/cpu_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/settings.hpp"
#include "devices/cpu/check/runtime/checked_launch.hpp"
#include "devices/cpu/common/host_target.hpp"
#include "devices/cpu/cpu_program.hpp"
#include "devices/cpu/exec/kernel_launch.hpp"
#include "devices/cpu/jit/variants.hpp"

namespace weft::cpu {
namespace {

// Every pair is compared, at each launch.
constexpr size_t kMaxComparedArguments = 64;

bool areDisjoint(std::span<Memory* const> objects) {
  if (objects.size() > kMaxComparedArguments) return false;
  for (size_t i = 0; i < objects.size(); ++i) {
    const Memory* a = objects[i];
    if (!a) continue;
    for (const Memory* b : objects.first(i))
      if (b && a->data() < b->data() + b->size() && b->data() < a->data() + a->size()) return false;
  }
  return true;
}

class CpuKernel final : public KernelCode {
 public:
  CpuKernel(const CpuProgram& program, const Digest& digest, const KernelInfo& info)
      : program_(program),
        info_(info),
        maxWidth_(settings().width != 0 ? settings().width : hostTarget().defaultWidth),
        pairs_(settings().width == 0),
        variants_(program.contents(), digest, info) {
    for (const ArgInfo& arg : info.args)
      if (arg.kind == ArgKind::Image || arg.kind == ArgKind::Sampler) boundOffsets_.push_back(arg.offset);
  }

  size_t maxGroupSize() const override {
    if (!info_.sharesWithinGroup) return groupLimit_;
    // Half of the room is left for idle lanes and for the values that live across barriers. The checker's shadow
    // doubles each variable.
    const size_t room = KernelLaunch::kMaxScratchBytes / (checks_.hasAny(check::kWatchedKinds) ? 4 : 2);
    const size_t fitting = room / std::max<size_t>(info_.privateBytes, 1);
    return std::min(groupLimit_, std::bit_floor(fitting));
  }

  size_t preferredGroupMultiple() const override { return maxWidth_; }

  std::unique_ptr<Command> makeLaunch(const NDRange& given, const KernelArguments& arguments,
                                      unsigned workers) override {
    const LaunchRange range{given.dimensions, given.globalSize, given.globalOffset,
                            given.localSize,  maxGroupSize(),   waits_.load(std::memory_order_relaxed)};
    const unsigned width = checks_.hasAny(check::kWatchedKinds) ? 1 : maxWidth_;
    LaunchPlan plan = planLaunch(info_, range, width, workers);
    if (pairs_ && plan.key.width == maxWidth_) offerPairs(plan);
    bindArguments(plan.key, arguments);
    Variant* variant = variants_.specialized(plan.key);
    if (!variant) {
      const bool smallOffsets = plan.key.offsetBits == 32;
      plan = planLaunch(info_, range, width, workers, /*generic=*/true);
      plan.key.checks = checks_;
      plan.key.offsetBits = smallOffsets ? 32 : 64;
      variant = &variants_.generic(plan.key);
    }
    if (variant->waits && !plan.key.groupBoxes) {
      waits_ = true;
      return makeLaunch(given, arguments, workers);
    }
    const auto launch = [&](const KernelArguments& passed) {
      return std::make_unique<KernelLaunch>(program_.shared_from_this(), info_, *variant, std::move(plan), passed);
    };
    if (!checkerIsOn_) return launch(arguments);
    if (!checks_) return watchUncheckedLaunch(launch(arguments), info_, arguments);
    return makeCheckedLaunch({program_.contents(), info_, variant->checkTables}, plan.range, arguments, launch);
  }

 private:
  void bindArguments(VariantKey& key, const KernelArguments& arguments) const {
    size_t largest = 0;
    key.checks = checks_;
    key.slack = true;
    key.disjointArguments = areDisjoint(arguments.memory);
    for (const Memory* memory : arguments.memory) {
      if (!memory) continue;
      largest = std::max(largest, memory->size());
      key.slack &= memory->hasSlack();
    }
    key.offsetBits = std::max<size_t>(32, std::bit_width(largest + VariantKey::kOffsetMargin) + 1);
    const auto* block = reinterpret_cast<const std::byte*>(arguments.block.data());
    for (const uint32_t offset : boundOffsets_) std::memcpy(&key.boundWords.emplace_back(), block + offset, 4);
  }

  const CpuProgram& program_;
  const KernelInfo& info_;
  unsigned maxWidth_;
  size_t groupLimit_ = settings().limits.groupSize;
  bool pairs_;
  std::atomic<bool> waits_ = false;  // only a compile can tell
  bool checkerIsOn_ = static_cast<bool>(settings().check.kinds);
  check::FaultSet checks_ = checksFor(info_);
  std::vector<uint32_t> boundOffsets_;
  Variants variants_;
};

}  // namespace

std::unique_ptr<KernelCode> makeCpuKernel(const CpuProgram& program, const Digest& digest, const KernelInfo& info) {
  return std::make_unique<CpuKernel>(program, digest, info);
}

}  // namespace weft::cpu
