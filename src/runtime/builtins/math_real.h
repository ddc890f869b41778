// The type that REAL_BITS selects, and the arithmetic that the math families share.
//
// A body is inlined into the kernel and widened across work-items, so it selects instead of branching, looks nothing
// up in a table, and converts no 64-bit integer. The exception is RARELY, which a vector skips unless a lane needs it.
#pragma once

#include "math_coefficients.h"
#include "overloads.h"

#if REAL_BITS == 32
#define real float
#define Bits uint
#define SignedBits int
#define BY_PRECISION(forFloat, forDouble) (forFloat)
#else
#define real double
#define Bits ulong
#define SignedBits long
#define BY_PRECISION(forFloat, forDouble) (forDouble)
#endif

#define RARELY(condition) __builtin_expect(condition, false)

// A double literal, rounded to `real`.
#define REAL(value) ((real)(value))

enum { kFractionBits = BY_PRECISION(23, 52), kExponentBias = BY_PRECISION(127, 1023) };
static constant Bits kSignBit = (Bits)1 << (REAL_BITS - 1);
static constant Bits kFractionMask = ((Bits)1 << kFractionBits) - 1;
static constant real kInfinity = INFINITY;
static constant real kNan = __builtin_nanf("");
static constant real kSmallestNormal = BY_PRECISION(FLT_MIN, DBL_MIN);
static constant real kEpsilon = BY_PRECISION(FLT_EPSILON, DBL_EPSILON);

// Adding this rounds a smaller number to an integer, and leaves that integer in the low bits of the sum.
static constant real kRounder = BY_PRECISION(0x1.8p23f, 0x1.8p52);

// An unevaluated sum, for about twice the precision.
typedef struct {
  real high;
  real low;
} Pair;

HELPER Bits bitsOf(real x) { return __builtin_astype(x, Bits); }
HELPER real fromBits(Bits bits) { return __builtin_astype(bits, real); }
HELPER real magnitude(real x) { return __builtin_elementwise_abs(x); }
HELPER real withSign(real x, real sign) { return __builtin_elementwise_copysign(x, sign); }
HELPER real timesSign(real x, real sign) { return fromBits(bitsOf(x) ^ (bitsOf(sign) & kSignBit)); }
HELPER bool hasSignBit(real x) { return (SignedBits)bitsOf(x) < 0; }
HELPER bool isNan(real x) { return x != x; }
HELPER bool isFinite(real x) { return magnitude(x) < kInfinity; }
HELPER real squareRoot(real x) { return __builtin_elementwise_sqrt(x); }
HELPER real nearestInteger(real x) { return __builtin_elementwise_roundeven(x); }
HELPER real integerPart(real x) { return __builtin_elementwise_trunc(x); }

HELPER bool isPositiveNormal(real x) {
  // The offset moves the wanted range to the bottom of the signed one, where a single comparison finds it.
  Bits offset = kSignBit - bitsOf(kSmallestNormal);
  return (SignedBits)(bitsOf(x) + offset) < (SignedBits)(bitsOf(kInfinity) + offset);
}

// One instruction each, and a NaN in x passes through.
HELPER real atMost(real x, real limit) { return limit < x ? limit : x; }
HELPER real atLeast(real x, real limit) { return limit > x ? limit : x; }
HELPER real within(real x, real low, real high) { return atMost(atLeast(x, low), high); }

// For n in the range of normal numbers.
HELPER real powerOfTwo(int n) { return fromBits((Bits)(uint)(n + kExponentBias) << kFractionBits); }

// a * b + c, with one rounding or two: whichever is faster.
HELPER real mulAdd(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

// The exact sum, if |a| >= |b|.
HELPER Pair orderedSum(real a, real b) {
  real sum = a + b;
  return (Pair){sum, (a - sum) + b};
}

#if REAL_BITS == 32
HELPER float emulateFused(float a, float b, float c) { return (float)((double)a * b + c); }
#else
HELPER double upperHalf(double x) { return fromBits((bitsOf(x) + (1UL << 26)) & -(1UL << 27)); }

HELPER double emulateFused(double a, double b, double c) {
  double aHigh = upperHalf(a), aLow = a - aHigh;
  double bHigh = upperHalf(b), bLow = b - bHigh;
  double product = a * b;
  // Subtracted, because adding a zero would lose the sign of a zero sum.
  double excess = product - aHigh * bHigh - aHigh * bLow - aLow * bHigh - aLow * bLow;
  return (product + c) - excess;
}
#endif

// a * b + c with an exact product, for finite operands. It is exact where the sum cancels, and within an ULP elsewhere.
HELPER real fused(real a, real b, real c) {
  return __weft_has_fma() ? __builtin_elementwise_fma(a, b, c) : emulateFused(a, b, c);
}

HELPER Pair exactProduct(real a, real b) {
  real product = a * b;
  return (Pair){product, fused(a, b, -product)};
}

// Estrin's scheme, whose short chains overlap: termsN sums up to N terms as its lower half plus x^(N/2) times its upper
// half. Building the library folds the counts, shares the powers and turns the coefficients into literals.
HELPER real terms1(real x, constant real* c, int count) { return c[0]; }
HELPER real power1(real x) { return x; }
#define DEFINE_TERMS(N, HALF)                                                                            \
  HELPER real power##N(real x) { return power##HALF(x) * power##HALF(x); }                               \
  HELPER real terms##N(real x, constant real* c, int count) {                                            \
    real lower = terms##HALF(x, c, count);                                                               \
    return count > HALF ? mulAdd(terms##HALF(x, c + HALF, count - HALF), power##HALF(x), lower) : lower; \
  }
DEFINE_TERMS(2, 1)
DEFINE_TERMS(4, 2)
DEFINE_TERMS(8, 4)
DEFINE_TERMS(16, 8)

// The constant term comes last, alone, to keep the rounding small. Takes 2 to 33 coefficients.
HELPER real evaluatePolynomial(real x, constant real* c, int count) {
  real rest = terms16(x, c + 1, count - 1);
  if (count > 17) rest = mulAdd(terms16(x, c + 17, count - 17), power16(x), rest);
  return mulAdd(rest, x, c[0]);
}
#define POLYNOMIAL(x, coefficients) evaluatePolynomial(x, coefficients, sizeof(coefficients) / sizeof(real))
