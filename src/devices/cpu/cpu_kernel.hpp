#pragma once

#include "core/kernel_code.hpp"
#include "devices/cpu/exec/launch_plan.hpp"
#include "devices/cpu/jit/variants.hpp"

namespace weft::cpu {

// One kernel of a built program: for each launch it makes the plan, and finds the variant that suits the arguments.
class CpuKernel final : public KernelCode {
 public:
  // `info` is one of the program's, and `variables` is its block of them.
  CpuKernel(std::shared_ptr<const ProgramContents> program, const KernelInfo& info,
            std::shared_ptr<std::byte> variables = {});

  size_t maxGroupSize() const override { return maxGroupSize_; }
  size_t preferredGroupMultiple() const override;
  size_t subGroupSize() const override { return subGroupSize_; }
  Size3 groupSizeFor(const NDRange& range, size_t localBytes, unsigned workers) const override;
  std::unique_ptr<Command> makeLaunch(const NDRange& range, const KernelArguments& arguments,
                                      unsigned workers) override;

  // Plans a launch until `compile` has code for the plan's key, since only the compiler can tell which layout is best
  // and whether work-items wait. `compile` fills in what follows from the arguments, and returns the variant's traits,
  // or null to ask for a generic plan.
  template <class Compile>
  LaunchPlan settle(const NDRange& range, size_t localBytes, unsigned workers, Compile compile) {
    std::optional<LaneLayout> lanes;
    for (bool generic = false;;) {
      LaunchPlan chosen = plan(range, localBytes, workers, lanes, generic);
      const VariantTraits* traits = compile(chosen.key, generic);
      if (!traits) {
        generic = true;
        lanes.reset();
      } else if (traits->lanes != chosen.key.lanes) {
        lanes = traits->lanes;
      } else if (traits->waits && !chosen.key.groupBoxes) {
        waits_ = true;
        lanes.reset();
      } else {
        return chosen;
      }
    }
  }

 private:
  LaunchPlan plan(const NDRange& range, size_t localBytes, unsigned workers, std::optional<LaneLayout> lanes,
                  bool generic) const;
  void bindArguments(VariantKey& key, const KernelArguments& arguments) const;
  std::unique_ptr<Command> makeObservedLaunch(const NDRange& range, const KernelArguments& arguments,
                                              const std::shared_ptr<Variant>& variant, const LaunchPlan& plan) const;

  const KernelInfo& info_;
  unsigned subGroupSize_;
  unsigned maxWidth_;
  size_t maxGroupSize_;
  bool offersPairs_;
  Tuning tuning_;
  std::atomic<bool> waits_ = false;
  std::vector<uint32_t> boundOffsets_;
  Variants variants_;
};

}  // namespace weft::cpu
