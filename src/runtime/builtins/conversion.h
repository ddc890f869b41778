// How the ranges of a floating-point type R and an integer type I meet.
#pragma once

#include "elementwise.h"
#include "rounding.h"

#define HOLDS_EVERY(R, I) (sizeof(I) < sizeof(R))

// The greatest R that converts to I. Where HIGHEST(I) is not an R, it rounds up to a power of two.
#define HIGHEST_WITHIN(R, I) \
  (HOLDS_EVERY(R, I) ? (R)HIGHEST(I) : (R)HIGHEST(I) * (1 - BY_PRECISION(R, FLT_EPSILON, DBL_EPSILON) / 2))
