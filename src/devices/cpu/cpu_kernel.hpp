#pragma once

#include "core/kernel_code.hpp"
#include "devices/cpu/exec/launch_plan.hpp"
#include "devices/cpu/jit/variants.hpp"

namespace weft::cpu {

// One kernel of a built program: for each launch it makes the plan, and finds the variant that suits the arguments.
class CpuKernel final : public KernelCode {
 public:
  // `info` is one of the program's.
  CpuKernel(std::shared_ptr<const ProgramContents> program, const KernelInfo& info);

  size_t maxGroupSize() const override { return maxGroupSize_; }
  size_t preferredGroupMultiple() const override { return maxWidth_; }
  std::unique_ptr<Command> makeLaunch(const NDRange& range, const KernelArguments& arguments,
                                      unsigned workers) override;

  // Its key lacks what follows from the arguments.
  LaunchPlan plan(const NDRange& range, unsigned workers, bool generic = false) const;
  // Takes in what only a compile can tell. Returns whether the plan that it was made for must be made again.
  bool learnFrom(const VariantTraits& traits, const VariantKey& key);

 private:
  void bindArguments(VariantKey& key, const KernelArguments& arguments) const;
  std::unique_ptr<Command> makeObservedLaunch(const NDRange& range, const KernelArguments& arguments,
                                              const std::shared_ptr<Variant>& variant, const LaunchPlan& plan) const;

  const KernelInfo& info_;
  unsigned maxWidth_;
  size_t maxGroupSize_;
  bool offersPairs_;
  std::atomic<bool> waits_ = false;
  std::vector<uint32_t> boundOffsets_;
  Variants variants_;
};

}  // namespace weft::cpu
