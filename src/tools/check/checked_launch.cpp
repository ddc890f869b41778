#include "tools/check/checked_launch.hpp"

#include <cstring>

#include "abi/check_svm.hpp"
#include "abi/requests.hpp"
#include "core/settings.hpp"
#include "core/svm.hpp"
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
    return WrappedCommand::prepare(workers);
  }

  void run(size_t begin, size_t end, WorkerSlot& slot) override {
    std::unique_ptr<Watcher>& watcher = watchers_[slot.index];
    if (!watcher) watcher = std::make_unique<Watcher>(state_);
    Watcher::current = watcher.get();
    if (!state_.code.kernel.sharesWithinGroup) return WrappedCommand::run(begin, end, slot);
    for (size_t group = begin; group < end; ++group) {
      watcher->beginGroup(group);
      WrappedCommand::run(group, group + 1, slot);
      watcher->endGroup();
    }
  }

  void finish() override {
    WrappedCommand::finish();
    footprint.kernel = state_.code.kernel.name;
    for (const std::unique_ptr<Watcher>& watcher : watchers_)
      if (watcher) watcher->finish(footprint.uses);
    if (!state_.keepsRuns) addRoughUses();
  }

 private:
  void addRoughUses() {
    for (size_t index = 0; index < state_.objects.size(); ++index) {
      const LaunchObject& object = state_.objects[index];
      for (const bool writes : {false, true}) {
        TouchedBytes all;
        for (const std::unique_ptr<Watcher>& watcher : watchers_)
          if (watcher) all.join(watcher->touched(index, writes));
        if (object.storage && !all.isEmpty())
          footprint.uses.push_back(
              {object.storage, all.hull(object.storageOffset), writes, all.knownRuns(object.storageOffset)});
      }
    }
  }

  LaunchState state_;
  std::vector<std::unique_ptr<Watcher>> watchers_;  // by slot
};

}  // namespace

void appendArgumentSizes(std::vector<ArgumentChunk>& block, const LaunchDetails& launch) {
  const size_t count = launch.kernel.args.size();
  block.resize(offsetSlot(launch.kernel, count) / sizeof(ArgumentChunk) + 1);
  auto* slots = reinterpret_cast<std::byte*>(block.data());
  for (size_t index = 0; index < count; ++index) {
    const ArgumentBounds bounds = boundsOfArgument(launch.kernel, launch.arguments, index);
    std::memcpy(slots + sizeSlot(launch.kernel, index), &bounds.bytes, sizeof bounds.bytes);
    std::memcpy(slots + offsetSlot(launch.kernel, index), &bounds.offset, sizeof bounds.offset);
  }
}

void watchCheckedLaunch(Observer::CommandSlot command, const LaunchDetails& launch) {
  NDRange range = launch.range;
  range.localSize = launch.localSize;
  LaunchState state({launch.program, launch.kernel, launch.traits.checkTables}, range, launch.arguments);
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
