#include "devices/cpu/exec/kernel_launch.hpp"

#include <algorithm>

#include "core/saturating.hpp"
#include "devices/cpu/exec/arena.hpp"
#include "devices/cpu/exec/float_mode.hpp"

namespace weft::cpu {
namespace {

struct Arenas final : WorkerSlot::State {
  Arena local;
  Arena scratch;
};

}  // namespace

KernelLaunch::KernelLaunch(std::shared_ptr<const ProgramCode> program, const KernelInfo& kernel, Variant& variant,
                           LaunchPlan plan, const KernelArguments& arguments)
    : program_(std::move(program)),
      variant_(variant),
      plan_(std::move(plan)),
      localBytes_(arguments.localBytes),
      scratchBytes_(saturatingMultiply(variant.scratchBytesPerGang,
                                       variant.hasBarriers ? plan_.gangsPerGroup(variant.width) : 1)),
      printsOutput_(kernel.printsOutput) {
  if (scratchBytes_ > kMaxScratchBytes)
    fail(CL_OUT_OF_RESOURCES, "a work-group of kernel ", kernel.name, " needs ", scratchBytes_,
         " bytes of private memory, and the limit is ", kMaxScratchBytes, "; use smaller groups or arrays");
  if (arguments.block.size() <= smallBlock_.size())
    std::ranges::copy(arguments.block, smallBlock_.begin());
  else
    largeBlock_.assign(arguments.block.begin(), arguments.block.end());
  for (Memory* memory : arguments.memory)
    if (memory) memory_.emplace_back(memory);
}

// A loop's count may be anything this time, whatever it was before.
Workload KernelLaunch::forecast() const { return variant_.hasLoops ? Workload() : workload(); }

Workload KernelLaunch::workload() const {
  const Size3& size = plan_.range.globalSize;
  return {plan_.boxes(), &variant_.pace, size[0] * size[1] * size[2]};
}

void KernelLaunch::run(size_t begin, size_t end, WorkerSlot& slot) {
  auto& arenas = slot.state<Arenas>();
  WorkContext context;
  plan_.describe(context);
  context.localMemory = arenas.local.reserve(localBytes_);
  context.scratch = arenas.scratch.reserve(scratchBytes_);
  context.output = &output_;
  const ArgumentChunk* block = largeBlock_.empty() ? smallBlock_.data() : largeBlock_.data();
  const FlushDenormals mode(variant_.flushesDenormals);
  plan_.run(variant_.entry, block->bytes, context, begin, end);
}

void KernelLaunch::finish() {
  if (printsOutput_) output_.flush();
}

}  // namespace weft::cpu
