#include "devices/cpu/jit/host_symbols.hpp"

#include <cmath>
#include <cstring>

#include "core/observer.hpp"
#include "devices/cpu/exec/printf_buffer.hpp"
#include "runtime/builtins/precompiled/large_arguments.h"
#include "support/target/support_routines.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler's support library names these.
extern "C" {
__int128 __divti3(__int128, __int128);
__int128 __modti3(__int128, __int128);
unsigned __int128 __udivti3(unsigned __int128, unsigned __int128);
unsigned __int128 __umodti3(unsigned __int128, unsigned __int128);
float __floattisf(__int128);
double __floattidf(__int128);
float __floatuntisf(unsigned __int128);
double __floatuntidf(unsigned __int128);
__int128 __fixsfti(float);
__int128 __fixdfti(double);
unsigned __int128 __fixunssfti(float);
unsigned __int128 __fixunsdfti(double);
_Float16 __floattihf(__int128);
_Float16 __floatuntihf(unsigned __int128);
__int128 __fixhfti(_Float16);
unsigned __int128 __fixunshfti(_Float16);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace weft::cpu {
namespace {

struct HostSymbol {
  std::string_view name;
  const void* address;
};

template <class Function>
HostSymbol symbol(std::string_view name, Function* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

}  // namespace

#define C_SYMBOL(name) symbol(#name, &::name)
// <cmath> overloads the names of the double versions.
#define ROUNDING_SYMBOLS(name) C_SYMBOL(name##f), symbol<double(double)>(#name, &::name)

const void* findHostSymbol(std::string_view name) {
  // But for the first four, these are what the code generator calls where the CPU has no instruction.
  const HostSymbol symbols[] = {symbol(kPrintfSymbol, &printFromKernel),
                                C_SYMBOL(__weft_large_sine),
                                C_SYMBOL(__weft_large_tangent),
                                C_SYMBOL(__weft_long_remainder),
                                C_SYMBOL(memcpy),
                                C_SYMBOL(memmove),
                                C_SYMBOL(memset),
                                C_SYMBOL(fmaf),
                                symbol<double(double, double, double)>("fma", &::fma),
                                C_SYMBOL(fmodf),
                                symbol<double(double, double)>("fmod", &::fmod),
                                ROUNDING_SYMBOLS(ceil),
                                ROUNDING_SYMBOLS(floor),
                                ROUNDING_SYMBOLS(nearbyint),
                                ROUNDING_SYMBOLS(rint),
                                ROUNDING_SYMBOLS(round),
                                ROUNDING_SYMBOLS(roundeven),
                                ROUNDING_SYMBOLS(trunc),
                                C_SYMBOL(__divti3),
                                C_SYMBOL(__modti3),
                                C_SYMBOL(__udivti3),
                                C_SYMBOL(__umodti3),
                                C_SYMBOL(__floattisf),
                                C_SYMBOL(__floattidf),
                                C_SYMBOL(__floatuntisf),
                                C_SYMBOL(__floatuntidf),
                                C_SYMBOL(__fixsfti),
                                C_SYMBOL(__fixdfti),
                                C_SYMBOL(__fixunssfti),
                                C_SYMBOL(__fixunsdfti),
                                C_SYMBOL(__floattihf),
                                C_SYMBOL(__floatuntihf),
                                C_SYMBOL(__fixhfti),
                                C_SYMBOL(__fixunshfti)};
  for (const HostSymbol& candidate : symbols)
    if (candidate.name == name) return candidate.address;
  for (const auto& observer : observers)
    if (const void* address = observer->findSymbol(name)) return address;
  return findTargetRoutine(name);
}

}  // namespace weft::cpu
