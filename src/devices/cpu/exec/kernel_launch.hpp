#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <vector>

#include "core/kernel_code.hpp"
#include "core/memory.hpp"
#include "devices/cpu/exec/launch_plan.hpp"
#include "devices/cpu/exec/printf_buffer.hpp"
#include "devices/cpu/exec/variant.hpp"
#include "devices/cpu/exec/worker_copies.hpp"

namespace weft::cpu {

// One NDRange command. It allocates nothing unless the kernel has very many arguments.
class KernelLaunch final : public Command {
 public:
  // The most that one worker may need for the private memory of the work-items that it runs at once.
  static constexpr size_t kMaxScratchBytes = size_t{2} << 30;

  KernelLaunch(const KernelInfo& kernel, std::shared_ptr<Variant> variant, LaunchPlan plan,
               const KernelArguments& arguments);

  Workload forecast() const override;
  Workload prepare(unsigned workers) override;
  void run(size_t begin, size_t end, WorkerSlot& slot) override;
  void finish() override;

 private:
  Workload workload() const;

  std::array<ArgumentChunk, 4> smallBlock_;
  std::vector<ArgumentChunk> largeBlock_;
  boost::container::small_vector<Ref<Memory>, 16> memory_;
  std::shared_ptr<Variant> variant_;
  const VariantTraits& traits_;
  LaunchPlan plan_;
  size_t localBytes_;
  size_t scratchBytes_;
  bool printsOutput_;
  PrintfBuffer output_;
  CopyPlan copies_;
};

}  // namespace weft::cpu
