#include "tools/check/checker.hpp"

#include "abi/requests.hpp"
#include "core/command_names.hpp"
#include "core/queue.hpp"
#include "core/settings.hpp"
#include "tools/check/checked_kernels.hpp"
#include "tools/check/checked_launch.hpp"
#include "tools/check/command_order.hpp"
#include "tools/check/entry_points.hpp"
#include "tools/check/findings.hpp"
#include "tools/check/host_arrays.hpp"
#include "tools/check/leaks.hpp"
#include "tools/check/watched_commands.hpp"

namespace weft::check {
namespace {

void requireWritten(const Use& read, const Event& event) {
  const std::optional<std::pair<size_t, size_t>> unwritten = read.storage->findUnwritten(read.region);
  if (!unwritten) return;
  const auto [first, count] = *unwritten;
  const char* call = callThatQueues(event.type());
  Finding finding{.kind = Fault::Unwritten,
                  .message = concat(call, " gives the host ", count, count == 1 ? " byte" : " bytes",
                                    " that nothing has written, from byte ", first, " of ", read.storage->name()),
                  .site = call,
                  .variety = concat(first, ' ', read.storage->lastWriter()),
                  .call = call};
  const std::string writer = read.storage->lastWriter();
  finding.notes.push_back({writer.empty() ? read.storage->whyUnset() : "the last to write to it was " + writer});
  raiseOnHost(std::move(finding), *event.attached<HostCall>());
}

[[gnu::destructor]] void concludeAtExit() try {
  judgeUnawaitedArrays();
  raiseLeaks();
  printSummary();
} catch (const std::exception&) {
  return;  // the process must end as it meant to
}

class Checker final : public Observer {
 public:
  void callFailed(const char* call, cl_int code, const char* reason) override {
    if (kinds_.has(Fault::Api)) raiseApiError(call, code, reason);
  }

  void objectHandedOver(const IcdHeader& handle, const char* call) override {
    if (kinds_.has(Fault::Leak)) noteHeld(handle, call);
  }

  void objectReleased(const Object& object) override { noteReleased(object); }

  void memoryCreated(Memory& memory) override {
    memory.attach(std::make_shared<HostCall>(HostCall::current()));
    if (!kinds_.hasAny(kWatchedKinds)) return;
    const Memory* whole = memory.parent() ? memory.parent() : memory.svm();
    memory.attach(whole && whole != &memory
                      ? whole->attached<Storage>()
                      : std::make_shared<Storage>(memory.data(), memory.size(), memory.type(), memory.flags()));
  }

  void queueCreated(Queue& queue) override {
    if (ordersCommands()) queue.attach(std::make_shared<QueueOrder>());
  }

  void userEventCreated(Event& event) override {
    if (ordersCommands()) event.attach(std::make_shared<EventOrder>());
  }

  void commandQueued(Event& event, std::span<const cl_event> waitList) override {
    if (!ordersCommands() && !kinds_.has(Fault::Unwritten)) return;
    event.attach(std::make_shared<HostCall>(HostCall::current()));
    if (!ordersCommands()) return;
    std::vector<std::shared_ptr<const EventOrder>> awaited;
    for (const cl_event handle : waitList) awaited.push_back(static_cast<Event&>(*handle).attached<EventOrder>());
    event.attach(std::make_shared<EventOrder>(event.queue()->attached<QueueOrder>(), event.type(),
                                              event.followsAllEarlier(), std::move(awaited),
                                              event.attached<HostCall>()));
  }

  void eventEnding(const Event& event, const Command* command) noexcept override try {
    const auto* watched = WrappedCommand::find<WatchedCommand>(command);
    if (const auto order = event.attached<EventOrder>()) {
      order->end(watched ? &watched->footprint : nullptr);
      noteTransferEnding(command, order);
    }
    // Only a command that has run has uses.
    if (watched && watched->footprint.shownToHost && !watched->footprint.uses.empty() && kinds_.has(Fault::Unwritten))
      requireWritten(*watched->footprint.shownToHost, event);
  } catch (const std::exception&) {
    return;  // there is no memory for the finding, and no call is under way that could report that
  }

  void eventSeen(const Event& event) noexcept override try {
    if (const auto order = event.attached<EventOrder>()) order->noteHostWaited();
    if (kinds_.has(Fault::HostMemory)) returnOwnedArrays();
  } catch (const std::exception&) {
    return;  // as above
  }

  void queueFinished(const Queue& queue) override {
    if (const auto order = queue.attached<QueueOrder>()) order->noteHostWaited();
    if (kinds_.has(Fault::HostMemory)) returnOwnedArrays();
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

  void wrapNativeKernel(CommandSlot call, std::span<Memory* const> buffers) override {
    watchUnchecked(call, buffers);
    announceWritesTo(call, {}, /*reachesAnything=*/true);
  }

  void wrapUnawaited(CommandSlot command, cl_command_type type) override {
    if (const auto* watched = WrappedCommand::find<WatchedCommand>(command.get()); watched && watched->hostArray)
      watchOwnedArray(command, callThatQueues(type), watched->hostArray->region, watched->hostArray->writes);
  }

  void programBuilt(const ProgramContents& program, Clock::time_point /*requested*/, bool /*wasCached*/) override {
    noteWhereBuilt(program);
  }

  void adjustProgramRequest(ProgramRequest& request) override { request.keepsVariables = true; }

  void adjustVariantRequest(VariantRequest& request, const ProgramContents& /*program*/) override {
    if (checks(request.kernel)) request.checks = kinds_.without(kHostKinds);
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
    if (checks(launch.kernel)) appendArgumentSizes(block, launch.kernel, launch.arguments);
  }

  void wrapLaunch(CommandSlot command, const LaunchDetails& launch) override {
    checks(launch.kernel) ? watchCheckedLaunch(command, launch) : watchUncheckedLaunch(command, launch);
    announceWritesTo(command, launch.arguments.memory, launch.arguments.svm.reachesSystemMemory);
  }

 private:
  bool checks(const KernelInfo& kernel) const { return kinds_.without(kHostKinds) && isChosenKernel(kernel.name); }

  bool ordersCommands() const { return kinds_.has(Fault::QueueRace) || kinds_.has(Fault::HostMemory); }

  FaultSet kinds_ = settings().check.kinds;
};

}  // namespace

std::unique_ptr<Observer> makeCheckerIfAsked() {
  return settings().check.kinds ? std::make_unique<Checker>() : nullptr;
}

}  // namespace weft::check
