// How compiled code hands a printf call to the host.
#pragma once

#include <cstdint>

namespace weft {

// The name under which the JIT must offer printFromKernel.
inline constexpr const char* kPrintfSymbol = "weft.printf";
// `ptr ()`: the launch's PrintfBuffer. Only code for a debugger keeps the call; all other reads the WorkContext.
inline constexpr const char* kPrintfBufferSymbol = "weft.printf_buffer";

// What a call really passes, whatever its format claims. A constant array of these ends with kEnd; the values are in
// a second array, one 64-bit word for each component.
struct PrintfArgument {
  enum Kind : uint8_t {
    kEnd,
    kInteger,  // zero-extended
    kReal,     // as a double
    kPointer,
    kOther,  // a struct, say; it has no components
  };

  Kind kind;
  uint8_t components;
  uint8_t bits;  // of each component, before it was widened
};

}  // namespace weft
