#include "core/check/watched_commands.hpp"

#include <functional>

#include "core/check/storage.hpp"
#include "core/wrapped_command.hpp"

namespace weft::check {
namespace {

// Updates the storages once the command has run, and says what it touched. The command keeps them alive.
using Effect = std::function<std::vector<Use>()>;

class WatchedCommand final : public WrappedCommand {
 public:
  WatchedCommand(std::unique_ptr<Command> command, Effect effect)
      : WrappedCommand(std::move(command)), effect_(std::move(effect)) {}

  void finish() override {
    WrappedCommand::finish();
    footprint_.uses = effect_();
  }

  const Footprint* footprint() const override { return &footprint_; }

 private:
  Effect effect_;
  Footprint footprint_;
};

std::unique_ptr<Command> watch(std::unique_ptr<Command> command, Effect effect) {
  return std::make_unique<WatchedCommand>(std::move(command), std::move(effect));
}

// Its storage is null for the application's own memory, and with the checker off.
Use useOf(const Strided& box, const Size3& extent, bool writes) {
  Storage* storage = box.owner ? box.owner->checkedStorage() : nullptr;
  return {storage, {storage ? storage->offsetOf(box.data) : 0, box.rowPitch, box.slicePitch, extent}, writes};
}

}  // namespace

std::unique_ptr<Command> watchCopy(std::unique_ptr<Command> copy, const Strided& to, const Strided& from,
                                   const Size3& extent) {
  const Use target = useOf(to, extent, true);
  const Use source = useOf(from, extent, false);
  if (!source.storage) return watchFill(std::move(copy), to, extent);
  return watch(std::move(copy), [=]() -> std::vector<Use> {
    if (!target.storage) return {source};
    target.storage->copySetBits(target.box, *source.storage, source.box);
    return {source, target};
  });
}

std::unique_ptr<Command> watchFill(std::unique_ptr<Command> fill, const Strided& to, const Size3& extent) {
  const Use target = useOf(to, extent, true);
  if (!target.storage) return fill;
  return watch(std::move(fill), [=] {
    target.storage->markSet(target.box);
    return std::vector{target};
  });
}

std::unique_ptr<Command> watchMap(std::unique_ptr<Command> map, const Strided& box, const Size3& extent,
                                  cl_map_flags flags) {
  const Use mapped = useOf(box, extent, flags != CL_MAP_READ);
  if (!mapped.storage) return map;
  return watch(std::move(map), [=] {
    mapped.storage->map({mapped.box, mapped.writes});
    return std::vector{mapped};
  });
}

std::unique_ptr<Command> watchUnmap(std::unique_ptr<Command> unmap, const Memory& memory, const void* pointer) {
  Storage* storage = memory.checkedStorage();
  if (!storage) return unmap;
  return watch(std::move(unmap), [=]() -> std::vector<Use> {
    const Mapping mapping = storage->unmap(storage->offsetOf(pointer));
    if (!mapping.forWriting) return {};
    return {{storage, mapping.box, true}};
  });
}

std::unique_ptr<Command> watchUnchecked(std::unique_ptr<Command> command, std::span<Memory* const> writable) {
  std::vector<Use> written;
  for (const Memory* memory : writable)
    if (Storage* storage = memory ? memory->checkedStorage() : nullptr)
      written.push_back({storage, Box::linear(storage->offsetOf(memory->data()), memory->size()), true});
  if (written.empty()) return command;
  return watch(std::move(command), [written = std::move(written)] {
    for (const Use& use : written) use.storage->markSet(use.box);
    return std::vector<Use>();  // a guess is no ground for a queue-race
  });
}

}  // namespace weft::check
