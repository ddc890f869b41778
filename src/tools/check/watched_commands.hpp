// Wraps commands, to keep the checker's view of memory up to date.
#pragma once

#include "core/observer.hpp"
#include "core/transfer.hpp"
#include "tools/check/storage.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::check {

// Null unless the checker watches memory.
inline Storage* storageOf(const Memory* memory) { return memory ? memory->attached<Storage>().get() : nullptr; }

class WatchedCommand : public WrappedCommand {
 public:
  using WrappedCommand::WrappedCommand;

  Footprint footprint;           // the memory that it touched, once it has finished
  std::optional<Use> hostArray;  // of a transfer
};

void watchCopy(Observer::CommandSlot copy, const Strided& to, const Strided& from, const Size3& extent);
void watchFill(Observer::CommandSlot fill, const Strided& to, const Size3& extent);
void watchMap(Observer::CommandSlot map, const Strided& region, const Size3& extent, cl_map_flags flags);
void watchUnmap(Observer::CommandSlot unmap, const Memory& memory, const void* pointer);

// For code that may write to these objects, of which some may be null, or to any memory at all.
void announceWritesTo(Observer::CommandSlot command, std::span<Memory* const> objects, bool reachesAnything);

// For code that runs unchecked: it is taken to set every byte of the objects that it may write. Some may be null.
void watchUnchecked(Observer::CommandSlot command, std::span<Memory* const> writable);

}  // namespace weft::check
