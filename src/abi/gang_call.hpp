// How code calls the runtime once for all the work-items of a vector.
#pragma once

#include <array>
#include <cstdint>

namespace weft {

inline constexpr unsigned kMaxLanes = 32;

// One operand, for each lane.
using LaneValues = std::array<uint64_t, kMaxLanes>;

// `number` and `state` are the same in all lanes. `lanes` has a bit for each lane that makes the call.
using GangFunction = void(uint32_t number, void* state, uint32_t lanes, const LaneValues* operands);

}  // namespace weft
