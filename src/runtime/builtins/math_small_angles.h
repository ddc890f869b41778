// The sine and the tangent of an angle that has been reduced.
#pragma once

#include "math_real.h"

// For |r| <= pi/2. Rounding must not push the result past 1, which would give a NaN to whoever takes its arcsine.
HELPER real sinNearZero(real r) {
  real z = r * r;
  real result = within(r * mulAdd(z, POLYNOMIAL(z, kSin), 1), -1, 1);
  // cos 0 must be exactly 1, and unfused products fall just short of it.
  if (!__weft_has_fma()) result = magnitude(magnitude(r) - REAL(M_PI_2)) < 4 * kEpsilon ? withSign(1, r) : result;
  return result;
}

// tan r, or -cot r, for |r| <= pi/4. The polynomial is for r cot r, which needs half the terms of the tangent's.
HELPER real tanNearZero(real r, bool quarterTurnOn) {
  real z = r * r;
  real rCotR = mulAdd(z, POLYNOMIAL(z, kCot), 1);
  return (quarterTurnOn ? -rCotR : r) / (quarterTurnOn ? r : rCotR);
}
