#include "devices/cpu/check/runtime/checked_launch.hpp"

#include <cstring>

#include "core/check/findings.hpp"
#include "core/check/watched_commands.hpp"
#include "core/settings.hpp"
#include "core/wrapped_command.hpp"
#include "devices/cpu/check/runtime/watcher.hpp"

namespace weft::cpu {
namespace {

class CheckedLaunch final : public WrappedCommand {
 public:
  CheckedLaunch(std::unique_ptr<Command> launch, LaunchState state)
      : WrappedCommand(std::move(launch)), state_(std::move(state)), watchers_(settings().threads) {}

  // Never brief: even a small launch sets up its shadows.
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
    footprint_.kernel = state_.code.kernel.name;
    for (const std::unique_ptr<Watcher>& watcher : watchers_)
      if (watcher) watcher->finish(footprint_.uses);
    if (!state_.keepsRuns) addRoughUses();
  }

  const check::Footprint* footprint() const override { return &footprint_; }

 private:
  void addRoughUses() {
    for (size_t index = 0; index < state_.objects.size(); ++index) {
      const LaunchObject& object = state_.objects[index];
      for (const bool writes : {false, true}) {
        TouchedBytes all;
        for (const std::unique_ptr<Watcher>& watcher : watchers_)
          if (watcher) all.join(watcher->touched(index, writes));
        if (object.storage && !all.isEmpty())
          footprint_.uses.push_back(
              {object.storage, all.hull(object.storageOffset), writes, all.knownRuns(object.storageOffset)});
      }
    }
  }

  LaunchState state_;
  std::vector<std::unique_ptr<Watcher>> watchers_;  // by slot
  check::Footprint footprint_;
};

}  // namespace

check::FaultSet checksFor(const KernelInfo& kernel) {
  const check::FaultSet kinds = settings().check.kinds;
  const bool concernsKernels = kinds && kinds != check::FaultSet::of({check::Fault::Api});
  return concernsKernels && check::isChosenKernel(kernel.name) ? kinds : check::FaultSet{};
}

std::unique_ptr<Command> makeCheckedLaunch(const CheckedCode& code, const LaunchRange& range,
                                           const KernelArguments& arguments, const LaunchMaker& make) {
  LaunchState state(code, range, arguments);
  const size_t count = code.kernel.args.size();
  std::vector<ArgumentChunk> block(arguments.block.begin(), arguments.block.end());
  block.resize(sizeSlot(code.kernel, count) / sizeof(ArgumentChunk) + 1);
  for (size_t index = 0; index < count; ++index)
    std::memcpy(reinterpret_cast<std::byte*>(block.data()) + sizeSlot(code.kernel, index),
                &state.objects[objectOfArgument(index)].bytes, sizeof(uint64_t));
  KernelArguments longer = arguments;
  longer.block = block;
  return std::make_unique<CheckedLaunch>(make(longer), std::move(state));
}

std::unique_ptr<Command> watchUncheckedLaunch(std::unique_ptr<Command> launch, const KernelInfo& kernel,
                                              const KernelArguments& arguments) {
  std::vector<Memory*> writable;
  for (size_t index = 0; index < kernel.args.size(); ++index) {
    const ArgInfo& arg = kernel.args[index];
    if (!(arg.typeQualifier & CL_KERNEL_ARG_TYPE_CONST) && arg.accessQualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY)
      writable.push_back(arguments.memory[index]);
  }
  return check::watchUnchecked(std::move(launch), writable);
}

}  // namespace weft::cpu
