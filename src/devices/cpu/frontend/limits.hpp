// What a program may ask of the compiler. docs/reliability.md lists these for users.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace weft::cpu {

// Of a unit's source, and of each header.
inline constexpr size_t kMaxSourceBytes = size_t{64} << 20;
// Of a unit, counting each time that the preprocessor handles one.
inline constexpr uint64_t kMaxTokens = uint64_t{1} << 25;
inline constexpr uint64_t kMaxTokenBytes = uint64_t{256} << 20;
// The ## operator can double a name at each step.
inline constexpr unsigned kMaxWordBytes = 65536;
// Those that reach the parser, outside initializer lists. Each costs some hundred bytes.
inline constexpr uint64_t kMaxCodeTokens = uint64_t{1} << 23;
// Operators, brackets and statement keywords that enclose or are chained with one another.
inline constexpr unsigned kMaxNesting = 32768;
// What a statement with a condition counts as, and each dimension of an array past its first.
inline constexpr unsigned kScopeNesting = 8;
// Each may build on the last, so this bounds how deep a type is.
inline constexpr unsigned kMaxTypedefs = 16384;
// Of structs and unions. Members count with those of their own types, and an array counts once.
inline constexpr unsigned kMaxStructDepth = 256;
inline constexpr uint64_t kMaxStructMembers = uint64_t{1} << 20;
inline constexpr unsigned kMaxCallDepth = 1024;
// Of a kernel once each of its calls is inlined, but for those to built-ins.
inline constexpr uint64_t kMaxInstructions = uint64_t{1} << 24;
// The same, inlining only the calls that even the plainest compile must (passes/plain_code.hpp).
inline constexpr uint64_t kMaxPlainInstructions = uint64_t{1} << 22;
// What a barrier or an asynchronous copy counts as there, for the loops that it brings.
inline constexpr uint64_t kBarrierInstructions = 128;
// Along one chain of calls; and with the large variables of each inlined call apart, as they are at run time.
inline constexpr uint64_t kMaxPrivateBytes = uint64_t{16} << 20;
inline constexpr uint64_t kMaxInlinedPrivateBytes = uint64_t{64} << 20;
// Of all the __constant variables in a program.
inline constexpr uint64_t kMaxProgramConstantBytes = uint64_t{256} << 20;
// The linker aligns to a page at most.
inline constexpr uint64_t kMaxConstantAlignment = 4096;
// In CPU time, for whatever else makes Clang slow.
inline constexpr std::chrono::seconds kLeastBuildTime{60};

}  // namespace weft::cpu
