#include "tools/check/watched_commands.hpp"

#include <functional>

#include "core/svm.hpp"

namespace weft::check {
namespace {

// Updates the storages once the command has run, and says what it touched. The command keeps them alive.
using Effect = std::function<std::vector<Use>()>;

class HostCommand final : public WatchedCommand {
 public:
  HostCommand(std::unique_ptr<Command> command, Effect effect)
      : WatchedCommand(std::move(command)), effect_(std::move(effect)) {}

  void finish() override {
    WatchedCommand::finish();
    footprint.uses = effect_();
  }

 private:
  Effect effect_;
};

void watch(Observer::CommandSlot command, Effect effect) {
  command = std::make_unique<HostCommand>(std::move(command), std::move(effect));
}

// Its storage is null for the application's own memory, and if no kind that is checked needs it.
Use useOf(const Strided& region, const Size3& extent, bool writes) {
  // Any pointer of the application's may lead into an SVM allocation, as when it reads a buffer into one.
  const size_t span = ByteRegion{0, region.rowPitch, region.slicePitch, extent}.span();
  Storage* storage = storageOf(region.owner ? region.owner.get() : findSvm(region.data, span).get());
  return {storage, {storage ? storage->offsetOf(region.data) : 0, region.rowPitch, region.slicePitch, extent}, writes};
}

}  // namespace

void watchCopy(Observer::CommandSlot copy, const Strided& to, const Strided& from, const Size3& extent) {
  const Use target = useOf(to, extent, true);
  const Use source = useOf(from, extent, false);
  if (!source.storage) return watchFill(copy, to, extent);
  watch(copy, [=]() -> std::vector<Use> {
    if (!target.storage) return {source};
    target.storage->copyShadow(target.region, *source.storage, source.region);
    return {source, target};
  });
}

void watchFill(Observer::CommandSlot fill, const Strided& to, const Size3& extent) {
  const Use target = useOf(to, extent, true);
  if (!target.storage) return;
  watch(fill, [=] {
    target.storage->markSet(target.region);
    return std::vector{target};
  });
}

void watchMap(Observer::CommandSlot map, const Strided& region, const Size3& extent, cl_map_flags flags) {
  const Use mapped = useOf(region, extent, flags != CL_MAP_READ);
  if (!mapped.storage || mapped.storage->isFineGrained()) return;
  watch(map, [=] {
    mapped.storage->map({mapped.region, mapped.writes});
    return std::vector{mapped};
  });
}

void watchUnmap(Observer::CommandSlot unmap, const Memory& memory, const void* pointer) {
  Storage* storage = storageOf(&memory);
  if (!storage || storage->isFineGrained()) return;
  watch(unmap, [=]() -> std::vector<Use> {
    const Mapping mapping = storage->unmap(storage->offsetOf(pointer));
    if (!mapping.forWriting) return {};
    return {{storage, mapping.region, true}};
  });
}

void watchUnchecked(Observer::CommandSlot command, std::span<Memory* const> writable) {
  std::vector<Use> written;
  for (const Memory* memory : writable)
    if (Storage* storage = storageOf(memory))
      written.push_back({storage, ByteRegion::linear(storage->offsetOf(memory->data()), memory->size()), true});
  if (written.empty()) return;
  watch(command, [written = std::move(written)] {
    for (const Use& use : written) use.storage->markSet(use.region);
    return std::vector<Use>();  // what it wrote is a guess, so report no queue-race
  });
}

}  // namespace weft::check
