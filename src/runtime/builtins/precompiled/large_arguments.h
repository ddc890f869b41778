// Rare and slow paths of the math built-ins, for both precisions. A vector calls them for each lane that needs them.
// They are machine code in the library, because compiling them again would double a small kernel's build time.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): the prefix keeps them apart from a program's own names.

// sin(x + quarterTurns pi/2) and tan x, for |x| >= 1.
__attribute__((const)) double __weft_large_sine(double x, int quarterTurns);
__attribute__((const)) double __weft_large_tangent(double x);

// fmod of two magnitudes.
__attribute__((const)) double __weft_long_remainder(double x, double y);

// NOLINTEND(bugprone-reserved-identifier)

#ifdef __cplusplus
}
#endif
