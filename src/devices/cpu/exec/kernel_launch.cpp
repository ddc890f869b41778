#include "devices/cpu/exec/kernel_launch.hpp"

#include <algorithm>

#include "abi/collectives.h"
#include "abi/device_limits.hpp"
#include "abi/memory_slack.hpp"
#include "core/settings.hpp"
#include "devices/cpu/exec/arena.hpp"
#include "support/own_stack.hpp"
#include "support/saturating.hpp"
#include "support/target/float_mode.hpp"

namespace weft::cpu {
namespace {

// Half of the stack that a command is promised. The rest is for printf, tools and the host's signal handlers.
constexpr size_t kMaxBorrowedStackBytes = 128 << 10;
constexpr size_t kSpareStackBytes = 512 << 10;
// More than the runtime's own frames take between the start of a run and the kernel's.
constexpr size_t kOwnFrameBytes = 32 << 10;
constexpr size_t kExchangeBytes = kExchangeGroupBytes + kExchangeItemBytes * kMaxWorkGroupSize;
static_assert(kExchangeArrayBytes == kMaxWorkGroupSize / kSubGroupSizes.front() * sizeof(uint64_t));

struct Arenas final : WorkerSlot::State {
  Arena local;
  Arena scratch;
  Arena exchange;
  Arena stack;
  WorkerCopies copies;

  void settle() noexcept override { copies.merge(); }
};

}  // namespace

KernelLaunch::KernelLaunch(const KernelInfo& kernel, std::shared_ptr<Variant> variant, LaunchPlan plan,
                           const KernelArguments& arguments)
    : variant_(std::move(variant)),
      traits_(variant_->traits),
      plan_(std::move(plan)),
      localBytes_(arguments.localBytes),
      scratchBytes_(saturatingMultiply(traits_.scratchBytesPerGang,
                                       traits_.hasBarriers ? plan_.gangsPerGroup(traits_.width) : 1)),
      printsOutput_(kernel.printsOutput),
      copies_(kernel, traits_.updatedBuffers, arguments) {
  if (scratchBytes_ > kMaxScratchBytes)
    fail(CL_OUT_OF_RESOURCES, "a work-group of kernel ", kernel.name, " needs ", scratchBytes_,
         " bytes of private memory, and the limit is ", kMaxScratchBytes, "; use smaller groups or arrays");
  if (plan_.key.lanes.acrossGroups) plan_.fitBoxesTo(traits_.width);
  if (arguments.block.size() <= smallBlock_.size())
    std::ranges::copy(arguments.block, smallBlock_.begin());
  else
    largeBlock_.assign(arguments.block.begin(), arguments.block.end());
  for (Memory* memory : arguments.memory)
    if (memory) memory_.emplace_back(memory);
}

// An earlier launch's time says nothing of a kernel with loops, whose counts may differ this time.
Workload KernelLaunch::forecast() const { return traits_.hasLoops ? Workload() : workload(); }

Workload KernelLaunch::workload() const {
  const Size3& size = plan_.range.globalSize;
  return {plan_.boxes(), &variant_->pace, size[0] * size[1] * size[2], traits_.waits};
}

Workload KernelLaunch::prepare(unsigned workers) {
  const Workload work = workload();
  copies_.keepThoseThatPay(work, workers);
  return work;
}

void KernelLaunch::run(size_t begin, size_t end, WorkerSlot& slot) {
  auto& arenas = slot.state<Arenas>();
  WorkContext context;
  plan_.describe(context);
  const size_t padding = traits_.localAlignment > kMaxAlignment ? traits_.localAlignment : 0;
  // Interleaving multiplies each offset, also that of an access which strays a little outside.
  const size_t copies = plan_.key.lanes.acrossGroups ? traits_.width : 1;
  const size_t slack = kMemorySlack * (copies - 1);
  context.localMemory = arenas.local.reserve(localBytes_ * copies + 2 * slack + padding) + slack;
  if (padding != 0) context.localMemory += -reinterpret_cast<uintptr_t>(context.localMemory) % padding;
  context.scratch = arenas.scratch.reserve(scratchBytes_);
  context.localEnd = context.localMemory + localBytes_;
  context.scratchEnd = context.scratch + scratchBytes_;
  if (plan_.key.subGroupSize != 0) context.exchange = arenas.exchange.reserve(kExchangeBytes);
  context.output = &output_;
  const ArgumentChunk* block = largeBlock_.empty() ? smallBlock_.data() : largeBlock_.data();
  context.copiedBuffers = copies_.buffers().empty() ? 0 : arenas.copies.substitute(copies_, block, slot.index);
  std::array<uint32_t, 3> gang{};
  context.gang = &gang;
  slot.arguments = block->bytes;
  slot.context = &context;
  const FlushDenormals mode(variant_->program->compiled.flushesDenormals);
  const auto runBoxes = [&] {
    context.stackEnd = static_cast<std::byte*>(__builtin_frame_address(0));
    context.stack = context.stackEnd - traits_.stackBytes - kOwnFrameBytes;
    plan_.run(variant_->entry, block->bytes, context, begin, end);
  };
  // A private array that overruns must not reach the frames that would explain the crash.
  if (traits_.stackBytes <= (settings().supervision.isOn() ? 0 : kMaxBorrowedStackBytes)) return runBoxes();
  const size_t stackBytes = traits_.stackBytes + kSpareStackBytes;
  callOnStack({arenas.stack.reserve(stackBytes), stackBytes}, runBoxes);
}

void KernelLaunch::finish() {
  if (printsOutput_) output_.flush();
}

}  // namespace weft::cpu
