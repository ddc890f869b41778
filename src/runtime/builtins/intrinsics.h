// What the compiler gives the built-in library, beyond OpenCL C. None of these has a body: a pass replaces each call.
#pragma once

// True only if `condition` holds for this work-item and for every other active one in its vector. The result is
// uniform, so a branch on it stays a branch, and the side that is taken runs without a new mask.
__attribute__((const, convergent)) bool __weft_all(bool condition);

// Its argument, but only here and now. For a rare path: what is computed from the result is neither hoisted out of the
// path nor merged with the common one, and the path is compiled for size.
__attribute__((const, convergent)) int __weft_pin(int value);

// A constant of the CPU that the kernel is compiled for.
__attribute__((const)) bool __weft_has_fma(void);

// The first 32-bit word of an image's or a sampler's descriptor: a constant wherever the launch or the source fixes it.
__attribute__((const)) uint __weft_bound_word(constant void* descriptor);
