// What a program may ask of the compiler. docs/programs.md lists these for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::cpu {

// Of a unit's source, and of each header.
inline constexpr size_t kMaxSourceBytes = size_t{64} << 20;
// Of a unit, counting each time that the preprocessor handles one.
inline constexpr uint64_t kMaxTokens = uint64_t{1} << 25;
// Operators, brackets and statement keywords that enclose or are chained with one another.
inline constexpr unsigned kMaxNesting = 32768;
// Of a kernel once each of its calls is inlined.
inline constexpr uint64_t kMaxInstructions = uint64_t{1} << 24;
inline constexpr uint64_t kMaxPrivateBytes = uint64_t{16} << 20;
// Of all the __constant variables in a program.
inline constexpr uint64_t kMaxProgramConstantBytes = uint64_t{256} << 20;

}  // namespace weft::cpu
