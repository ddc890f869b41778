// For overloads whose one body serves scalars and vectors alike. N is a row of EACH_WIDTH.
//
// A comparison gives 1 for scalars and -1 for vectors, so use it only as the condition of ?:, which takes either.
// Scalar char and short are promoted to int and their vectors are not, so cast a result before passing it on.
#pragma once

#include "overloads.h"

// The value as a T##N, by C's rules for a cast.
#define CONVERT(N, T, x) CONVERT_##N(T##N, x)
#define CONVERT_(V, x) ((V)(x))
#define CONVERT_2 CONVERT_VECTOR
#define CONVERT_3 CONVERT_VECTOR
#define CONVERT_4 CONVERT_VECTOR
#define CONVERT_8 CONVERT_VECTOR
#define CONVERT_16 CONVERT_VECTOR
#define CONVERT_VECTOR(V, x) __builtin_convertvector(x, V)

// Most functions of halves work in float, which holds the product of any two exactly, and round once.
#define WIDENED(N, x) CONVERT(N, float, x)
#define ROUNDED(N, x) CONVERT(N, half, x)

#define LESSER __builtin_elementwise_min
#define GREATER __builtin_elementwise_max
#define MAGNITUDE __builtin_elementwise_abs

// The range of an integer type. LOWEST is a long and HIGHEST a ulong, so that those of any two types compare.
#define IS_SIGNED(T) ((T) - 1 < (T)0)
#define HIGHEST(T) (ULONG_MAX >> (64 - 8 * sizeof(T) + IS_SIGNED(T)))
#define LOWEST(T) (IS_SIGNED(T) ? (long)~HIGHEST(T) : 0L)

// A constant of a floating-point type.
#define BY_PRECISION(T, ifFloat, ifDouble) ((T)(sizeof(T) == sizeof(float) ? (ifFloat) : (ifDouble)))
