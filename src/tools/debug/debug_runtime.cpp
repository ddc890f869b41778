#include "tools/debug/debug_runtime.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "abi/address_spaces.hpp"
#include "abi/builtins.hpp"
#include "abi/debug_abi.hpp"
#include "abi/printf_abi.hpp"
#include "support/fork.hpp"
#include "support/system_names.hpp"
#include "tools/debug/fiber.hpp"

namespace weft::debug {

using Triple = WorkContext::Triple;

// gdb/weft_runtime.py reads this as 64-bit words, and writes the choice.
struct DebugState {
  uint64_t hasChoice;
  Triple chosenId;
  uint64_t choiceHasRun;
  uint64_t thread;  // 0 unless a kernel is running
  const char* kernel;
  uint64_t dimensions;
  Triple globalId;
  Triple localId;
  Triple groupId;
  Triple globalSize;
  Triple localSize;
  Triple groupCount;
  Triple globalOffset;
};

extern "C" {
[[gnu::visibility("default")]] DebugState weft_debug_state{};
}

namespace {

// For the code generator's spills, and for printf and the checker, which run on a work-item's stack.
constexpr size_t kSpareStackBytes = 512 << 10;

// Enough that a loop which is being stepped through keeps its turn.
constexpr unsigned kPollsPerTurn = 4096;

// Where a work-item stands. It goes on only when none stands at an earlier kind of stop.
enum class Stop : uint8_t { Yield, Barrier, End };

DebugState& state = weft_debug_state;

// One box runs at a time, so that no other thread reaches a breakpoint while one is being stepped.
class BoxRunner {
 public:
  void run(const std::byte* arguments, const WorkContext& context, const DebugKernel& kernel) {
    const std::lock_guard lock(mutex_);
    arguments_ = arguments;
    context_ = &context;
    kernel_ = &kernel;
    for (size_t d = 0; d < 3; ++d) extent_[d] = context.end[d] - context.begin[d];
    reserveFibers(kernel.hasBarriers != 0 ? items() : 1);
    publishLaunch();
    if (kernel.hasBarriers != 0)
      takeTurns();
    else
      runOneAfterAnother();
    state.thread = 0;
  }

  const WorkContext& context() const { return *context_; }

  void stopAt(Stop stop) {
    stops_[current_] = stop;
    Fiber::pause();
  }

  void poll() {
    if (++polls_ % kPollsPerTurn == 0) stopAt(Stop::Yield);
  }

  AddressSpace spaceOf(const std::byte* address) const {
    if (address >= context_->localMemory && address <= context_->localEnd) return kLocalSpace;
    return fibers_[current_].hasOnStack(address) ? kPrivateSpace : kGlobalSpace;
  }

  static BoxRunner& instance() {
    static PerProcess<BoxRunner> runner;
    return runner.get();
  }

 private:
  size_t items() const { return extent_[0] * extent_[1] * extent_[2]; }

  void reserveFibers(size_t count) {
    const size_t stackBytes = kernel_->privateBytes + kSpareStackBytes;
    if (!fibers_.empty() && fibers_.back().stackBytes() < stackBytes) fibers_.clear();
    while (fibers_.size() < count) fibers_.emplace_back(stackBytes);
  }

  void publishLaunch() const {
    state.thread = threadId();
    state.kernel = kernel_->name;
    state.dimensions = context_->dimensions;
    state.globalSize = context_->globalSize;
    state.groupCount = context_->groupCount;
    state.globalOffset = context_->globalOffset;
  }

  void publishItem(size_t index) const {
    for (size_t d = 0; d < 3; index /= extent_[d++]) {
      const uint64_t position = context_->begin[d] + index % extent_[d];
      state.globalId[d] = position + state.globalOffset[d];
      const uint64_t enqueued = context_->localSize[d];
      state.localId[d] = position % enqueued;
      state.groupId[d] = position / enqueued;
      state.localSize[d] = std::min(enqueued, state.globalSize[d] - state.groupId[d] * enqueued);
    }
  }

  // The code for `extent` work-items, from the current one on.
  KernelEntry codeFor(const Triple& extent) const {
    for (size_t d = 0; d < 3 && state.hasChoice != 0; ++d)
      if (state.chosenId[d] - state.globalId[d] >= extent[d]) return kernel_->unwatched;
    state.choiceHasRun = 1;
    return kernel_->watched;
  }

  void runOneAfterAnother() {
    current_ = 0;
    fibers_.front().start([] {
      const BoxRunner& box = instance();
      for (size_t index = 0; index < box.items(); ++index) {
        box.publishItem(index);
        box.codeFor({1, 1, 1})(box.arguments_, box.context_);
      }
    });
    fibers_.front().resume();
  }

  // Runs the work-items one after another, each up to its next barrier. Either all of the group run the code that has
  // breakpoints or none does, since the user may choose another work-item after the others have started.
  void takeTurns() {
    publishItem(0);
    groupCode_ = codeFor(extent_);
    for (size_t index = 0; index < items(); ++index)
      fibers_[index].start([] { instance().groupCode_(instance().arguments_, instance().context_); });
    stops_.assign(items(), Stop::Yield);
    for (Stop first = Stop::Yield; first != Stop::End; first = std::ranges::min(stops_)) {
      for (current_ = 0; current_ < items(); ++current_) {
        if (stops_[current_] != first) continue;
        stops_[current_] = Stop::End;
        polls_ = 0;
        publishItem(current_);
        fibers_[current_].resume();
      }
    }
  }

  std::mutex mutex_;
  std::deque<Fiber> fibers_;  // none has a smaller stack than the last
  const std::byte* arguments_ = nullptr;
  const WorkContext* context_ = nullptr;
  const DebugKernel* kernel_ = nullptr;
  KernelEntry groupCode_ = nullptr;
  Triple extent_{};
  size_t current_ = 0;  // of the fibers
  std::vector<Stop> stops_;
  unsigned polls_ = 0;
};

void runBox(const std::byte* arguments, const WorkContext* context, const DebugKernel* kernel) {
  BoxRunner::instance().run(arguments, *context, *kernel);
}

template <Triple DebugState::* kField, uint64_t kPastLastDimension>
uint64_t query(uint32_t dimension) {
  return dimension < 3 ? (state.*kField)[dimension] : kPastLastDimension;
}

uint32_t workDimensions() { return state.dimensions; }
cpu::PrintfBuffer* printfBuffer() { return BoxRunner::instance().context().output; }
uint64_t enqueuedSize(uint32_t dimension) {
  return dimension < 3 ? BoxRunner::instance().context().localSize[dimension] : 1;
}
uint64_t localLinearId() {
  return (state.localId[2] * state.localSize[1] + state.localId[1]) * state.localSize[0] + state.localId[0];
}
std::byte* exchangeMemory() { return BoxRunner::instance().context().exchange; }
uint32_t spaceOf(const std::byte* address) { return BoxRunner::instance().spaceOf(address); }
void poll() { BoxRunner::instance().poll(); }
void yield() { BoxRunner::instance().stopAt(Stop::Yield); }
void barrier(uint32_t /*flags*/) { BoxRunner::instance().stopAt(Stop::Barrier); }
// Work-items share one thread, but the host may share their memory.
void fence(uint32_t /*flags*/) { std::atomic_thread_fence(std::memory_order_seq_cst); }

template <class Function>
std::pair<std::string_view, const void*> symbol(std::string_view name, Function* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

}  // namespace

const void* findDebugSymbol(std::string_view name) {
  for (const auto& [known, address] : {symbol(kRunBoxSymbol, runBox),
                                       symbol(symbolOf(Builtin::Barrier), barrier),
                                       symbol(kYieldSymbol, yield),
                                       symbol(kPollSymbol, poll),
                                       symbol(kExchangeSymbol, exchangeMemory),
                                       symbol(kSpaceOfSymbol, spaceOf),
                                       symbol(symbolOf(Builtin::EnqueuedLocalSize), enqueuedSize),
                                       symbol(symbolOf(Builtin::LocalLinearId), localLinearId),
                                       symbol(kPrintfBufferSymbol, printfBuffer),
                                       symbol(symbolOf(Builtin::WorkDimensions), workDimensions),
                                       symbol(symbolOf(Builtin::GlobalId), query<&DebugState::globalId, 0>),
                                       symbol(symbolOf(Builtin::LocalId), query<&DebugState::localId, 0>),
                                       symbol(symbolOf(Builtin::GroupId), query<&DebugState::groupId, 0>),
                                       symbol(symbolOf(Builtin::GlobalSize), query<&DebugState::globalSize, 1>),
                                       symbol(symbolOf(Builtin::LocalSize), query<&DebugState::localSize, 1>),
                                       symbol(symbolOf(Builtin::GroupCount), query<&DebugState::groupCount, 1>),
                                       symbol(symbolOf(Builtin::GlobalOffset), query<&DebugState::globalOffset, 0>),
                                       symbol(symbolOf(Builtin::Fence), fence),
                                       symbol(symbolOf(Builtin::ReadFence), fence),
                                       symbol(symbolOf(Builtin::WriteFence), fence)})
    if (known == name) return address;
  return nullptr;
}

}  // namespace weft::debug
