#include "tools/check/checked_launch.hpp"

#include <cstring>

#include "abi/check_svm.hpp"
#include "abi/requests.hpp"
#include "core/settings.hpp"
#include "core/svm.hpp"
#include "tools/check/progress.hpp"
#include "tools/check/watched_commands.hpp"
#include "tools/check/watcher.hpp"

namespace weft::check {
namespace {

class CheckedLaunch final : public WatchedCommand {
 public:
  CheckedLaunch(std::unique_ptr<Command> launch, LaunchState state)
      : WatchedCommand(std::move(launch)), state_(std::move(state)), watchers_(settings().threads) {}

  // Even a small launch sets up shadow memory, so a checked one never counts as brief.
  Workload forecast() const override { return {}; }

  Workload prepare(unsigned workers) override {
    state_.prepare();
    const Workload work = WrappedCommand::prepare(workers);
    pieces_ = work.pieces;
    progress_.emplace(state_.code.kernel.name, pieces_);
    return work;
  }

  void run(size_t begin, size_t end, WorkerSlot& slot) override {
    std::unique_ptr<Watcher>& watcher = watchers_[slot.index];
    if (!watcher) watcher = std::make_unique<Watcher>(state_);
    Watcher::current = watcher.get();
    for (size_t piece = begin; piece < end; ++piece) {
      watcher->beginPiece(piece, recordsRuns(piece, *watcher));
      WrappedCommand::run(piece, piece + 1, slot);
      watcher->endPiece();
      progress_->addPiece();
    }
  }

  // The counts are settled first, in case the launch fails.
  void finish() override {
    progress_.reset();
    footprint.kernel = state_.code.kernel.name;
    for (const std::unique_ptr<Watcher>& watcher : watchers_)
      if (watcher) watcher->finish(footprint.uses);
    WrappedCommand::finish();
  }

 private:
  // The bytes that a long launch touches are recorded only for a sample of its pieces.
  bool recordsRuns(size_t piece, const Watcher& watcher) const {
    constexpr size_t kLeastStride = 64;
    constexpr size_t kSamples = 8;
    return state_.kinds.has(Fault::QueueRace) &&
           (watcher.recorded() < state_.accessesToRecord() || piece + 1 == pieces_ ||
            piece % std::max(pieces_ / kSamples, kLeastStride) == 0);
  }

  size_t pieces_ = 0;
  std::optional<Progress> progress_;
  LaunchState state_;
  std::vector<std::unique_ptr<Watcher>> watchers_;  // by slot
};

}  // namespace

void appendArgumentSizes(std::vector<ArgumentChunk>& block, const KernelInfo& kernel,
                         const KernelArguments& arguments) {
  const size_t count = kernel.args.size();
  block.resize(offsetSlot(kernel, count) / sizeof(ArgumentChunk) + 1);
  auto* slots = reinterpret_cast<std::byte*>(block.data());
  for (size_t index = 0; index < count; ++index) {
    const ArgumentBounds bounds = boundsOfArgument(kernel, arguments, index);
    std::memcpy(slots + sizeSlot(kernel, index), &bounds.bytes, sizeof bounds.bytes);
    std::memcpy(slots + offsetSlot(kernel, index), &bounds.offset, sizeof bounds.offset);
  }
}

void watchCheckedLaunch(Observer::CommandSlot command, const LaunchDetails& launch) {
  NDRange range = launch.range;
  range.localSize = launch.localSize;
  LaunchState state({launch.program, launch.kernel, launch.traits.checkTables}, range, launch.arguments,
                    settings().check.kinds);
  command = std::make_unique<CheckedLaunch>(std::move(command), std::move(state));
}

void watchUncheckedLaunch(Observer::CommandSlot command, const LaunchDetails& launch) {
  std::vector<Memory*> writable;
  for (size_t index = 0; index < launch.kernel.args.size(); ++index) {
    const ArgInfo& arg = launch.kernel.args[index];
    if (!(arg.typeQualifier & CL_KERNEL_ARG_TYPE_CONST) && arg.accessQualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY)
      writable.push_back(launch.arguments.memory[index]);
  }
  for (const void* pointer : launch.arguments.svm.indirect) writable.push_back(findSvm(pointer).get());
  watchUnchecked(command, writable);
}

}  // namespace weft::check
