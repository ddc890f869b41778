#pragma once

#include <cstdint>

#include "abi/variant_key.hpp"

namespace llvm {
class Function;
}

namespace weft::compiler {

struct WorkItemLoops {
  uint64_t scratchBytesPerGang = 0;
  bool hasBarriers = false;
};

// In place of a width: one gang runs each row of the box.
inline constexpr unsigned kWholeRow = INT32_MAX;

// Turns an entry function that runs one gang of `width` into one that runs a whole box.
//
// Barriers cut the function into regions: all that a gang can reach from one resume point before it meets a barrier
// or returns. Each region gets a loop over the gangs, and regions that share a block share one loop, so no code is
// copied. A dispatcher runs the loop for whichever point the gangs stopped at. A yield is a resume point too:
// its region's loop runs again until no gang is at one.
//
// With `notesGang`, the code keeps WorkContext::gang up to date.
WorkItemLoops addWorkItemLoops(llvm::Function& entry, const VariantKey& key, unsigned width, bool notesGang);

}  // namespace weft::compiler
