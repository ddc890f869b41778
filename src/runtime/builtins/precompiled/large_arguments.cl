// Reductions that need long integer arithmetic.
#define REAL_BITS 64

#include "large_arguments.h"

#include "../math_small_angles.h"

// This file is compiled once, for every CPU of the architecture.
bool __weft_has_fma(void) { return false; }

HELPER ulong upperProduct(ulong a, ulong b) { return (unsigned __int128)a * b >> 64; }

// significand * 2^exponent
typedef struct {
  ulong significand;
  int exponent;
} Unpacked;

HELPER Unpacked unpack(double a) {
  int biased = (int)(bitsOf(a) >> kFractionBits);
  ulong leadingBit = biased ? kFractionMask + 1 : 0;
  return (Unpacked){(bitsOf(a) & kFractionMask) | leadingBit, (biased ? biased : 1) - kExponentBias - kFractionBits};
}

// The 64 bits of 1 / (2 pi) that follow the first `skipped` after the point.
HELPER ulong turnsPerRadianBits(int skipped) {
  uint word = (uint)(skipped + 128) / 64, shift = (uint)(skipped + 128) % 64;
  return kTurnsPerRadian[word] << shift | kTurnsPerRadian[word + 1] >> 1 >> (63 - shift);
}

// An angle within ±pi/2 with the sine of x + quarterTurns pi/2, for |x| >= 1. This is Payne and Hanek's reduction: the
// leading bits of 1 / (2 pi) contribute only whole turns, so the product starts after them.
HELPER double foldLargeAngle(double x, int quarterTurns) {
  if (!isFinite(x)) return kNan;
  Unpacked a = unpack(magnitude(x));
  ulong first = turnsPerRadianBits(a.exponent), second = turnsPerRadianBits(a.exponent + 64);
  ulong carried = upperProduct(a.significand, turnsPerRadianBits(a.exponent + 128));
  ulong low = a.significand * second + carried;
  ulong high = a.significand * first + upperProduct(a.significand, second) + (low < carried);

  // high:low is now a fraction of a turn. Mirror it into the first quadrant.
  if (x < 0) high = ~high, low = ~low;
  high += (ulong)quarterTurns << 62;
  bool negative = high >> 63;
  if (high >> 62 & 1) high = ~high, low = ~low;
  high &= (1UL << 62) - 1;

  Pair turns =
      orderedSum((double)(long)(high >> 9) * 0x1p-55, (double)(long)((high & 511) << 44 | low >> 20) * 0x1p-108);
  turns.low += (double)(long)(low & 0xfffff) * 0x1p-128;
  double angle = 2 * fused(turns.high, kPiParts[0], mulAdd(turns.high, kPiParts[1], turns.low * kPiParts[0]));
  return negative ? -angle : angle;
}

double __weft_large_sine(double x, int quarterTurns) {
  return sinNearZero(foldLargeAngle(x, quarterTurns));
}

double __weft_large_tangent(double x) {
  double forSin = foldLargeAngle(x, 0), forCos = foldLargeAngle(x, 1);
  bool odd = magnitude(forCos) < magnitude(forSin);
  return tanNearZero(odd ? timesSign(-forCos, forSin) : timesSign(forSin, forCos), odd);
}

// Long division, with as many bits in a step as a word has to spare.
double __weft_long_remainder(double x, double y) {
  if (!isFinite(x) || !(y > 0)) return kNan;
  if (x < y) return x;
  enum { kSpareBits = 64 - (kFractionBits + 1) };
  Unpacked a = unpack(x), b = unpack(y);
  ulong rest = a.significand % b.significand;
  for (int left = a.exponent - b.exponent; left > 0 && rest; left -= kSpareBits)
    rest = (rest << (left < kSpareBits ? left : kSpareBits)) % b.significand;
  return (double)(long)rest * kEpsilon * powerOfTwo(b.exponent + kFractionBits);
}
