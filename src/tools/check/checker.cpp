#include "tools/check/checker.hpp"

#include "abi/requests.hpp"
#include "core/queue.hpp"
#include "core/settings.hpp"
#include "tools/check/checked_launch.hpp"
#include "tools/check/command_order.hpp"
#include "tools/check/coverage.hpp"
#include "tools/check/entry_points.hpp"
#include "tools/check/findings.hpp"
#include "tools/check/watched_commands.hpp"

namespace weft::check {
namespace {

class Checker final : public Observer {
 public:
  void callFailed(const char* call, cl_int code, const char* reason) override {
    if (kinds_.has(Fault::Api)) raiseApiError(call, code, reason);
  }

  void memoryCreated(Memory& memory) override {
    if (!kinds_.hasAny(kWatchedKinds)) return;
    const Memory* whole = memory.parent() ? memory.parent() : memory.svm();
    memory.attach(whole && whole != &memory
                      ? whole->attached<Storage>()
                      : std::make_shared<Storage>(memory.data(), memory.size(), memory.type(), memory.flags()));
  }

  void queueCreated(Queue& queue) override {
    if (kinds_.has(Fault::QueueRace)) queue.attach(std::make_shared<QueueOrder>());
  }

  void userEventCreated(Event& event) override {
    if (kinds_.has(Fault::QueueRace)) event.attach(std::make_shared<EventOrder>());
  }

  void commandQueued(Event& event, std::span<const cl_event> waitList) override {
    if (!kinds_.has(Fault::QueueRace)) return;
    std::vector<std::shared_ptr<const EventOrder>> awaited;
    for (const cl_event handle : waitList) awaited.push_back(static_cast<Event&>(*handle).attached<EventOrder>());
    event.attach(std::make_shared<EventOrder>(event.queue()->attached<QueueOrder>(), event.type(),
                                              event.followsAllEarlier(), std::move(awaited)));
  }

  void eventEnding(const Event& event, const Command* command) noexcept override {
    const auto* watched = WrappedCommand::find<WatchedCommand>(command);
    if (const auto order = event.attached<EventOrder>()) order->end(watched ? &watched->footprint : nullptr);
  }

  void eventSeen(const Event& event) noexcept override {
    if (const auto order = event.attached<EventOrder>()) order->noteHostWaited();
  }

  void queueFinished(const Queue& queue) override {
    if (const auto order = queue.attached<QueueOrder>()) order->noteHostWaited();
  }

  void wrapCopy(CommandSlot copy, const Strided& to, const Strided& from, const Size3& extent) override {
    watchCopy(copy, to, from, extent);
  }

  void wrapFill(CommandSlot fill, const Strided& to, const Size3& extent) override { watchFill(fill, to, extent); }

  void wrapMap(CommandSlot map, const Strided& region, const Size3& extent, cl_map_flags flags) override {
    watchMap(map, region, extent, flags);
  }

  void wrapUnmap(CommandSlot unmap, const Memory& memory, const void* pointer) override {
    watchUnmap(unmap, memory, pointer);
  }

  void wrapNativeKernel(CommandSlot call, std::span<Memory* const> buffers) override { watchUnchecked(call, buffers); }

  void adjustProgramRequest(ProgramRequest& request) override { request.keepsVariables = true; }

  void adjustVariantRequest(VariantRequest& request, const ProgramContents& /*program*/) override {
    if (checks(request.kernel)) request.checks = kinds_;
  }

  void variantLoaded(const LoadedVariant& variant) override {
    if (variant.request.checks) recordCheckedKernel(variant.request.kernel.name);
  }

  const void* findSymbol(std::string_view name) const override { return findCheckSymbol(name); }

  // Each private variable has a shadow of its own size.
  unsigned privateMemoryFactor(const KernelInfo& kernel) const override {
    return checks(kernel) && kinds_.hasAny(kWatchedKinds) ? 2 : 1;
  }

  void extendArguments(std::vector<ArgumentChunk>& block, const LaunchDetails& launch) override {
    if (checks(launch.kernel)) appendArgumentSizes(block, launch);
  }

  void wrapLaunch(CommandSlot command, const LaunchDetails& launch) override {
    checks(launch.kernel) ? watchCheckedLaunch(command, launch) : watchUncheckedLaunch(command, launch);
  }

 private:
  bool checks(const KernelInfo& kernel) const {
    return kinds_ != FaultSet::of({Fault::Api}) && isChosenKernel(kernel.name);
  }

  FaultSet kinds_ = settings().check.kinds;
};

}  // namespace

std::unique_ptr<Observer> makeCheckerIfAsked() {
  return settings().check.kinds ? std::make_unique<Checker>() : nullptr;
}

}  // namespace weft::check
