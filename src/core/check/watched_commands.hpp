// Host commands, made to keep the checker's view of memory up to date. With the checker off they are left as they are.
#pragma once

#include <memory>
#include <span>

#include "core/command.hpp"
#include "core/transfer.hpp"

namespace weft::check {

std::unique_ptr<Command> watchCopy(std::unique_ptr<Command> copy, const Strided& to, const Strided& from,
                                   const Size3& extent);
std::unique_ptr<Command> watchFill(std::unique_ptr<Command> fill, const Strided& to, const Size3& extent);
std::unique_ptr<Command> watchMap(std::unique_ptr<Command> map, const Strided& box, const Size3& extent,
                                  cl_map_flags flags);
std::unique_ptr<Command> watchUnmap(std::unique_ptr<Command> unmap, const Memory& memory, const void* pointer);

// For code that runs unchecked: it is taken to set every byte of the objects that it may write. Some may be null.
std::unique_ptr<Command> watchUnchecked(std::unique_ptr<Command> command, std::span<Memory* const> writable);

}  // namespace weft::check
