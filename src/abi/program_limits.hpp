// What a program may ask of the compiler. docs/reliability.md lists these for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft {

// Of a unit's source, and of each header.
inline constexpr size_t kMaxSourceBytes = size_t{64} << 20;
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
// The CPU time that Clang gets, unless WEFT_COMPILE_SECONDS asks for more; and that plain code gets.
inline constexpr uint32_t kLeastBuildSeconds = 60;
inline constexpr uint32_t kPlainCodeSeconds = 600;
// For one request, or half of the machine's memory if that is less.
inline constexpr uint64_t kMaxCompilerBytes = uint64_t{4} << 30;
// Clang and LLVM recurse as deeply as the source nests. Only the pages that they touch take memory.
inline constexpr uint64_t kCompilerStackBytes = uint64_t{256} << 20;

}  // namespace weft
