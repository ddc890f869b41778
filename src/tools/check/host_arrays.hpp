// host-memory: a transfer that does not block owns its array until the application has learnt that it has ended.
// The array's digest is taken whenever Weft has the right to change it, and must be the same the next time.
#pragma once

#include <vector>

#include "core/byte_region.hpp"
#include "core/observer.hpp"
#include "tools/check/command_order.hpp"

namespace weft::check {

// The regions' offsets are addresses.
void watchOwnedArray(Observer::CommandSlot transfer, const char* call, const ByteRegion& array, bool fillsIt);
// For every command that may change memory, since an array may be any: a mapping, say.
void announceWrites(Observer::CommandSlot command, std::vector<ByteRegion> regions);

void noteTransferEnding(const Command* command, std::shared_ptr<const EventOrder> order);
// Once the application has learnt of some command's end.
void returnOwnedArrays();
// As the process ends.
void judgeUnawaitedArrays();

}  // namespace weft::check
