#include "devices/cpu/exec/copy_plan.hpp"

#include <algorithm>

#include "core/memory.hpp"

namespace weft::cpu {
namespace {

// The merge takes an atomic for each element that was touched, so a copy gains only if updates share elements.
constexpr float kMinUpdatesPerElement = 4;
// Filling and scanning a copy take an eighth of this or less, which is all that is lost if updates prove to be rare.
constexpr float kMinNanosecondsPerByte = 1;
// Likewise for setting a copy up, whatever its size.
constexpr float kMinNanosecondsPerCopy = 250;
// An uncontended atomic's time, which turns a count of updates into a time and back.
constexpr float kNanosecondsPerUpdate = 5;
// Of a loop in a variant that has not run yet.
constexpr float kGuessedIterations = 32;

// The kernel might read the buffer through the other argument.
bool overlapsAnother(std::span<Memory* const> objects, size_t index) {
  const Memory& own = *objects[index];
  return std::ranges::count_if(objects, [&](const Memory* other) { return other && own.overlaps(*other); }) > 1;
}

bool pays(const CopiedBuffer& buffer, const Workload& workload, unsigned workers) {
  const auto bytes = static_cast<float>(buffer.memory.size());
  float updates = static_cast<float>(workload.units) * buffer.use.updates;
  float nanoseconds = workload.expectedNanoseconds();
  if (nanoseconds < 0) nanoseconds = updates * kNanosecondsPerUpdate * (buffer.use.inLoop ? kGuessedIterations : 1);
  // Only the time tells how often a loop goes round.
  if (buffer.use.inLoop) updates = std::max(updates, nanoseconds / kNanosecondsPerUpdate);
  return updates >= kMinUpdatesPerElement * bytes / buffer.use.elementBytes() &&
         nanoseconds / workers >= kMinNanosecondsPerCopy + kMinNanosecondsPerByte * bytes;
}

}  // namespace

CopyPlan::CopyPlan(const KernelInfo& kernel, std::span<const UpdatedBuffer> candidates,
                   const KernelArguments& arguments)
    : argumentChunks_(arguments.block.size()) {
  if (arguments.svm.hasSystemPointer) return;  // it may lead into any of the buffers
  for (size_t index = 0; index < std::min(candidates.size(), kMaxUpdatedBuffers); ++index) {
    const UpdatedBuffer& use = candidates[index];
    const Memory* memory = use.argument < arguments.memory.size() ? arguments.memory[use.argument] : nullptr;
    // CL_MEM_USE_HOST_PTR can bring any alignment.
    if (!memory || reinterpret_cast<uintptr_t>(memory->data()) % use.elementBytes() != 0 ||
        overlapsAnother(arguments.memory, use.argument))
      continue;
    // The host may watch fine-grained memory, and a copy stands in only for a whole object.
    if (memory->isFineGrained() || arguments.pointer(kernel.args[use.argument]) != memory->data()) continue;
    const size_t bytes = memory->size() - memory->size() % use.elementBytes();
    buffers_.push_back({use, {memory->data(), bytes}, kernel.args[use.argument].offset, uint32_t{1} << index});
  }
}

void CopyPlan::keepThoseThatPay(const Workload& workload, unsigned workers) {
  if (buffers_.empty()) return;
  workers_ = std::min<size_t>(workers, workload.pieces);
  size_t room = kMaxBytes;
  for (auto buffer = buffers_.begin(); buffer != buffers_.end();) {
    if (buffer->memory.size() <= room && pays(*buffer, workload, workers_))
      room -= (buffer++)->memory.size();
    else
      buffer = buffers_.erase(buffer);
  }
}

}  // namespace weft::cpu
