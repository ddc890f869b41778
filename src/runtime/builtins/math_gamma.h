// The gamma functions. Small arguments step to the neighbourhood of 1 by gamma(x + 1) = x gamma(x); large ones take
// Stirling's series, reflected if they are negative. Float is computed in double.
#pragma once

#include "math_real.h"

#if REAL_BITS == 32

BUILTIN float tgamma(float x) { return (float)tgamma((double)x); }
BUILTIN float lgamma_r(float x, private int* sign) { return (float)lgamma_r((double)x, sign); }

#else

static constant double kStirlingFrom = 16;

// With x = n + r for the nearest integer n: gamma x = steps / (1 + q) if n > 0, and 1 / (steps (1 + q)) otherwise.
typedef struct {
  double n;
  double q;
  double steps;
} SmallGamma;

HELPER SmallGamma smallGamma(double x) {
  double n = nearestInteger(x), r = x - n;
  // Each factor is nearer to zero than x, and so exact.
  double factor = n > 0 ? x - 1 : x, stride = n > 0 ? -1 : 1, steps = 1;
#pragma nounroll
  for (double left = magnitude(n - 1); left > 0; --left, factor += stride) steps *= factor;
  return (SmallGamma){n, r * POLYNOMIAL(r, kGamma), steps};
}

HELPER double stirlingRemainder(double a) {
  double reciprocal = 1 / a;
  return reciprocal * POLYNOMIAL(reciprocal * reciprocal, kStirling);
}

HELPER bool isGammaPole(double x) { return x <= 0 && integerPart(x) == x; }

BUILTIN double tgamma(double x) {
  double result;
  if (magnitude(x) < kStirlingFrom) {
    SmallGamma g = smallGamma(x);
    result = (g.n > 0 ? g.steps : 1) / (g.n > 0 ? 1 + g.q : mulAdd(g.steps, g.q, g.steps));
    result = x == 0 ? withSign(kInfinity, x) : result;
  } else {
    // The power a^(a - 1/2) is applied in two halves, as it overflows long before the result does.
    double a = atMost(magnitude(x), 200);
    double halfPower = powr(a, mulAdd(a, 0.5, -0.25));
    double rest = halfPower * exp(-a) * squareRoot(2 * M_PI);
    rest = mulAdd(rest, expm1(stirlingRemainder(a)), rest);
    result = x > 0 ? rest * halfPower : M_PI / (a * sinpi(x) * rest) / halfPower;
  }
  return isGammaPole(x) && x != 0 ? kNan : result;
}

BUILTIN double lgamma_r(double x, private int* sign) {
  double a = magnitude(x), result;
  if (a < kStirlingFrom) {
    SmallGamma g = smallGamma(x);
    // log1p keeps the digits near the zeros at 1 and 2.
    result = g.n > 0 ? log1p((g.steps - 1 - g.q) / (1 + g.q)) : -log(magnitude(g.steps)) - log1p(g.q);
  } else {
    result = mulAdd(a - 0.5, log(a) - 1, stirlingRemainder(a) + (log(2 * M_PI) - 1) / 2);
    if (x < 0) result = log(M_PI / magnitude(a * sinpi(a))) - result;
  }
  bool negative = x < 0 && 2 * floor(floor(x) * 0.5) != floor(x);
  *sign = isGammaPole(x) ? 0 : negative ? -1 : 1;
  return isGammaPole(x) ? kInfinity : result;
}

#endif

BUILTIN real lgamma(real x) {
  int sign;
  return lgamma_r(x, &sign);
}

VECTORIZE_V(real, tgamma, real)
VECTORIZE_V(real, lgamma, real)
VECTORIZE_VP(real, lgamma_r, real, int)
