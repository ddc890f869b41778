// Inverse trigonometric functions, from polynomials for asin up to 1/2 and for atan up to 1.
#pragma once

#include "math_real.h"

// asin a for a <= 1/2; above that, half of acos a, which is asin sqrt((1 - a) / 2).
HELPER real reducedAsin(real a) {
  real z = atMost(a * a, mulAdd(a, REAL(-0.5), REAL(0.5)));
  real root = squareRoot(z);
  real s = a > REAL(0.5) ? root : a;
  return mulAdd(s * z, POLYNOMIAL(z, kAsin), s);
}

BUILTIN real asin(real x) {
  real a = magnitude(x), angle = reducedAsin(a);
  return withSign(a > REAL(0.5) ? mulAdd(angle, -2, REAL(M_PI_2)) : angle, x);
}

BUILTIN real acos(real x) {
  real a = magnitude(x), angle = withSign(reducedAsin(a), x);
  real nearEnd = mulAdd(angle, 2, x < 0 ? REAL(M_PI) : 0);
  return a > REAL(0.5) ? nearEnd : REAL(M_PI_2) - angle;
}

// What rounding took from pi/2: a third of a unit in the last place, which would bias every steep angle.
static constant real kHalfPiLow = BY_PRECISION(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54);

// The angle of a point in the first quadrant, given its smaller coordinate over its larger one.
HELPER real firstQuadrantAngle(real ratio, bool steep) {
  real z = ratio * ratio;
  real angle = mulAdd(ratio * z, POLYNOMIAL(z, kAtan), ratio);
  return steep ? REAL(M_PI_2) - (angle - kHalfPiLow) : angle;
}

BUILTIN real atan(real x) {
  real a = magnitude(x);
  return withSign(firstQuadrantAngle(atMost(a, 1 / a), a > 1), x);
}

BUILTIN real atan2(real y, real x) {
  real across = magnitude(x), up = magnitude(y);
  bool steep = up > across;
  real angle = firstQuadrantAngle((steep ? across : up) / (steep ? up : across), steep);
  // Two zeros and two infinities have no ratio.
  real onDiagonal = up == 0 ? 0 : REAL(M_PI_4);
  angle = up == across ? onDiagonal : angle;
  return withSign(hasSignBit(x) ? REAL(M_PI) - angle : angle, y);
}

// The products are exact for every multiple of pi/4, as the special cases require.
BUILTIN real asinpi(real x) { return asin(x) * REAL(M_1_PI); }
BUILTIN real acospi(real x) { return acos(x) * REAL(M_1_PI); }
BUILTIN real atanpi(real x) { return atan(x) * REAL(M_1_PI); }
BUILTIN real atan2pi(real y, real x) { return atan2(y, x) * REAL(M_1_PI); }

VECTORIZE_V(real, asin, real)
VECTORIZE_V(real, acos, real)
VECTORIZE_V(real, atan, real)
VECTORIZE_VV(real, atan2, real, real)
VECTORIZE_V(real, asinpi, real)
VECTORIZE_V(real, acospi, real)
VECTORIZE_V(real, atanpi, real)
VECTORIZE_VV(real, atan2pi, real, real)
