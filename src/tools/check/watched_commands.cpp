#include "tools/check/watched_commands.hpp"

#include <functional>

#include "abi/check_svm.hpp"
#include "core/settings.hpp"
#include "core/svm.hpp"
#include "tools/check/host_arrays.hpp"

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

WatchedCommand& watch(Observer::CommandSlot command, Effect effect) {
  command = std::make_unique<HostCommand>(std::move(command), std::move(effect));
  return static_cast<WatchedCommand&>(*command);
}

bool watchesArrays() { return settings().check.kinds.has(Fault::HostMemory); }

ByteRegion addressesOf(const Strided& region, const Size3& extent) {
  return {reinterpret_cast<uintptr_t>(region.data), region.rowPitch, region.slicePitch, extent};
}

// Its storage is null if no kind that is checked needs it.
Use useOf(const Strided& region, const Size3& extent, bool writes) {
  // Any pointer of the application's may lead into an SVM allocation, as when it reads a buffer into one.
  const Ref<Memory> owner = region.owner ? region.owner : findSvm(region.data, addressesOf(region, extent).span());
  Storage* storage = owner ? storageOf(owner.get()) : watchesArrays() ? &Storage::ofHost() : nullptr;
  return {storage, {storage ? storage->offsetOf(region.data) : 0, region.rowPitch, region.slicePitch, extent}, writes};
}

bool isArray(const Use& use) { return use.storage == &Storage::ofHost(); }
bool isObject(const Use& use) { return use.storage && !isArray(use); }

void announceWrite(Observer::CommandSlot command, const Strided& to, const Size3& extent) {
  if (watchesArrays()) announceWrites(command, {addressesOf(to, extent)});
}

}  // namespace

void watchCopy(Observer::CommandSlot copy, const Strided& to, const Strided& from, const Size3& extent) {
  const Use target = useOf(to, extent, true);
  const Use source = useOf(from, extent, false);
  WatchedCommand& watched = watch(copy, [=] {
    if (isObject(target) && isObject(source))
      target.storage->copyShadow(target.region, *source.storage, source.region);
    else if (isObject(target))
      target.storage->markSet(target.region);
    std::vector uses{source, target};
    std::erase_if(uses, [](const Use& use) { return !use.storage; });
    return uses;
  });
  if (isObject(source) && !isObject(target)) watched.footprint.shownToHost = source;
  if (isArray(source) || isArray(target)) watched.hostArray = isArray(target) ? target : source;
  announceWrite(copy, to, extent);
}

void watchFill(Observer::CommandSlot fill, const Strided& to, const Size3& extent) {
  if (const Use target = useOf(to, extent, true); target.storage)
    watch(fill, [=] {
      target.storage->markSet(target.region);
      return std::vector{target};
    });
  announceWrite(fill, to, extent);
}

void watchMap(Observer::CommandSlot map, const Strided& region, const Size3& extent, cl_map_flags flags) {
  const Use mapped = useOf(region, extent, flags != CL_MAP_READ);
  if (!mapped.storage || mapped.storage->isFineGrained()) return;
  WatchedCommand& watched = watch(map, [=] {
    mapped.storage->map({mapped.region, mapped.writes});
    return std::vector{mapped};
  });
  if (mapped.writes)
    announceWrite(map, region, extent);
  else
    watched.footprint.shownToHost = mapped;
}

void announceWritesTo(Observer::CommandSlot command, std::span<Memory* const> objects, bool reachesAnything) {
  if (!watchesArrays()) return;
  std::vector<ByteRegion> regions;
  if (reachesAnything) regions.push_back(ByteRegion::linear(0, kAddressSpaceBytes));
  for (const Memory* memory : objects)
    if (memory) regions.push_back(ByteRegion::linear(reinterpret_cast<uintptr_t>(memory->data()), memory->size()));
  announceWrites(command, std::move(regions));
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
