// The arithmetic of NVIDIA's linear filter, for one channel.
//
// The card sums a quad at a time: the 2 x 2 texels of one slice of one level, row after row. Its weights are whole
// numbers, and those of a read add up to 256. A read has up to four quads: the near and the far slice of the fine
// level, then those of the coarse one.
#pragma once

#include "image_decode.h"
#include "image_gpu_address.h"

// A set of these says which quads a read has besides the first. The others hold zeros and weigh nothing.
enum { kFarSlice = 1, kCoarseLevel = 2 };

static inline int partOf(int weight, int fraction) { return (weight * fraction + kWhole / 2) >> kFractionBits; }

// Each split rounds one part half up and leaves the rest to the other.
static inline int4 quadWeights(int weight, int2 fractions) {
  int right = partOf(weight, fractions.x), left = weight - right;
  int topLeft = partOf(left, kWhole - fractions.y), bottomRight = partOf(right, fractions.y);
  return (int4)(topLeft, right - bottomRight, left - topLeft, bottomRight);
}

// Here and below, `fractions` has a level's position past its first texel in xyz, and the level's weight in w.
SPECIALISED static int8 levelWeights(uint blended, int4 fractions) {
  if (blended == 1) {
    int right = partOf(fractions.w, fractions.x);
    return (int8)(fractions.w - right, right, 0, 0, (int4)0);
  }
  if (blended == 2) return (int8)(quadWeights(fractions.w, fractions.xy), (int4)0);
  int near = partOf(fractions.w, kWhole - fractions.z);
  return (int8)(quadWeights(near, fractions.xy), quadWeights(fractions.w - near, fractions.xy));
}

static inline int sumOf(int4 v) { return v.x + v.y + v.z + v.w; }
static inline int largestOf(int4 v) {
  int2 pair = __builtin_elementwise_max(v.lo, v.hi);
  return __builtin_elementwise_max(pair.x, pair.y);
}

// Normalised integers. The result is a 16-bit code, whatever the format.

// A channel of any width, with its bits repeated to fill 16.
static inline int16 widened(uint16 codes, uint top) { return as_int16(codes * (UINT_MAX / top) >> 16); }

SPECIALISED static int blendCodes(uint image, uint channel, uint16 codes, int16 weights) {
  bool isPacked = baseBits(image) % 8 != 0;
  int16 products = weights * (isPacked ? widened(codes, topCodes(image)[channel]) : as_int16(codes));
  int sum = sumOf(products.lo.lo + products.lo.hi + products.hi.lo + products.hi.hi);
  int rounded = (sum + kWhole / 2) >> kFractionBits;
  if (baseBits(image) == 8) {
    // The factors are 257 / 256 exactly, and 32767 / (127 * 256) to within a code.
    rounded = sum + (isSigned(image) ? ((sum >> 4) + (sum >> 12) + 4) >> 3 : rounded);
  }
  return isSigned(image) ? __builtin_elementwise_max(rounded, -SHRT_MAX) : rounded;
}

// Floats and halves. A quad's texels are cut, towards zero, to four bits below the last place of the largest that has
// any weight. Their weighted sum is exact. Adding two quads rounds each down to the same number of bits below their
// common exponent, which is a multiple of 4. The total is rounded to the format with ties away from zero.
//
// An exponent is held as in a float: biased, and shifted by kExponentShift.

enum { kExponentShift = FLT_MANT_DIG - 1, kExponentBias = 127, kExponentMask = 0xff << kExponentShift };
enum { kGuardBits = 4, kFloatBits = FLT_MANT_DIG - 1 + kGuardBits, kHalfBits = HALF_MANT_DIG - 1 + kGuardBits };

static inline int exponents(int count) { return count * (1 << kExponentShift); }
static inline int commonExponent(int exponent) { return exponent & exponents(-4); }
static inline int largestExponent(float4 values, int4 weights) {
  return largestOf(as_int4(values) & (kExponentMask & (weights != 0)));
}

// What moves `bits` fraction bits of a number with this exponent before the point, and what moves them back.
static inline float scaleOf(int exponent, int bits) {
  return as_float(((uint)(2 * kExponentBias + bits) << kExponentShift) - exponent);
}
static inline float unitOf(int exponent, int bits) { return as_float(exponent - exponents(bits)); }

// The low 32 bits of a quad's sum. A texel of no weight may overflow, and then adds nothing all the same.
static inline uint cutSum(float4 values, int4 weights, float scale) {
  uint4 products = as_uint4(__builtin_convertvector(values * scale, int4)) * as_uint4(weights);
  return products.x + products.y + products.z + products.w;
}

// An infinity or a NaN counts wherever the position is past the texel before it, even if its weight was rounded to 0.
static inline float nonFinitePart(float8 values, int4 fractions) {
  int4 past = fractions != 0;
  int4 quad = (int4)(-1, past.x, past.y, past.x & past.y) & past.w;
  float8 parts = ((int8)(quad, quad & past.z) & !isfinite(values)) ? values : 0.0f;
  float4 sums = parts.lo + parts.hi;
  return sums.x + sums.y + sums.z + sums.w;
}

// `nan` is the bits that the card gives for every NaN.
SPECIALISED static float withNonFinite(float finite, float16 values, int8 fractions, uint nan) {
  float part = nonFinitePart(values.lo, fractions.lo) + nonFinitePart(values.hi, fractions.hi);
  return part == 0.0f ? finite : isnan(part) ? as_float(nan) : part;
}

typedef struct {
  int sum;  // in units of kHalfBits + kFractionBits below the exponent
  int exponent;
} HalfSum;

static inline HalfSum halfQuad(float4 values, int4 weights) {
  int exponent = __builtin_elementwise_max(largestExponent(values, weights), as_int((float)HALF_MIN));
  int common = commonExponent(exponent);
  uint sum = cutSum(values, weights, scaleOf(exponent, kHalfBits));
  return (HalfSum){sum << ((exponent - common) >> kExponentShift), common};
}

static inline int alignedHalves(HalfSum part, int exponent) {
  return part.sum >> __builtin_elementwise_min((exponent - part.exponent) >> kExponentShift, 31);
}

static inline HalfSum addHalves(HalfSum a, HalfSum b) {
  int exponent = __builtin_elementwise_max(a.exponent, b.exponent);
  return (HalfSum){(uint)alignedHalves(a, exponent) + alignedHalves(b, exponent), exponent};
}

SPECIALISED static float blendFiniteHalves(uint quads, float16 values, int16 weights) {
  HalfSum total = halfQuad(values.lo.lo, weights.lo.lo);
  if (quads & kFarSlice) total = addHalves(total, halfQuad(values.lo.hi, weights.lo.hi));
  if (quads & kCoarseLevel) total = addHalves(total, halfQuad(values.hi.lo, weights.hi.lo));
  if (quads == (kFarSlice | kCoarseLevel)) total = addHalves(total, halfQuad(values.hi.hi, weights.hi.hi));
  // Only a sum of several quads can have more bits than a float. They are dropped, so that nothing rounds twice.
  int sum = quads != 0 && abs(total.sum) >> FLT_MANT_DIG ? total.sum / 8 * 8 : total.sum;
  float exact = sum * unitOf(total.exponent, kHalfBits + kFractionBits);
  // Setting the last bit turns a tie away from zero.
  return floatsFromHalves(halvesFromFloats(as_float(as_uint(exact) | 1))).x;
}

SPECIALISED static float blendHalves(uint quads, float16 values, int16 weights, int8 fractions) {
  float blend = blendFiniteHalves(quads, values, weights);
  float4 sums = values.lo.lo;
  if (quads & kFarSlice) sums += values.lo.hi;
  if (quads & kCoarseLevel) sums += values.hi.lo + values.hi.hi;
  if (__weft_all(isfinite(sums.x + sums.y + sums.z + sums.w))) return blend;
  return withNonFinite(blend, values, fractions, 0x7fffe000);
}

typedef struct {
  double sum;
  int exponent;
} FloatSum;

static inline double wideUnitOf(int exponent, int bits) {
  const int biasGap = DBL_MAX_EXP - FLT_MAX_EXP;
  return as_double((long)((exponent >> kExponentShift) - bits + biasGap) << (DBL_MANT_DIG - 1));
}

// Subnormal texels count as 0.
static inline FloatSum floatQuad(float4 values, int4 weights) {
  values = isnormal(values) ? values : 0.0f;
  int exponent = largestExponent(values, weights);
  double unit = wideUnitOf(exponent, kFloatBits);
  double4 cut = __builtin_elementwise_trunc(__builtin_convertvector(values, double4) * (1.0 / unit));
  double4 products = cut * __builtin_convertvector(weights, double4);
  return (FloatSum){(products.x + products.y + products.z + products.w) * unit, commonExponent(exponent)};
}

static inline FloatSum addFloats(FloatSum a, FloatSum b) {
  int exponent = __builtin_elementwise_max(a.exponent, b.exponent);
  double unit = wideUnitOf(exponent, kFloatBits);
  return (FloatSum){(__builtin_floor(a.sum / unit) + __builtin_floor(b.sum / unit)) * unit, exponent};
}

// For any texels, in doubles, which hold every sum exactly.
SPECIALISED static float blendAnyFloats(uint quads, float16 values, int16 weights, int8 fractions) {
  FloatSum total = floatQuad(values.lo.lo, weights.lo.lo);
  if (quads & kFarSlice) total = addFloats(total, floatQuad(values.lo.hi, weights.lo.hi));
  if (quads & kCoarseLevel) total = addFloats(total, floatQuad(values.hi.lo, weights.hi.lo));
  if (quads == (kFarSlice | kCoarseLevel)) total = addFloats(total, floatQuad(values.hi.hi, weights.hi.hi));
  float blend = (float)as_double(as_ulong(total.sum / kWhole) | 1);
  return withNonFinite(isnormal(blend) ? blend : copysign(0.0f, blend), values, fractions, 0x7fffffff);
}

// The same sum in 32-bit arithmetic. It has up to 39 bits: a sum in floats gives those from kEstimateBits up, to within
// two, and a sum in integers that wraps gives the low kLowBits, which settle the rest.
enum { kEstimateBits = 17, kLowBits = 19, kSpareBits = 32 - kLowBits };
// Below this exponent, a scale or a result could leave the range of floats.
enum { kLeastQuickExponent = 48 << kExponentShift };

static inline float roughSum(float4 values, int4 weights, float sum) {
#pragma clang fp contract(on)
  float4 reals = __builtin_convertvector(weights, float4);
  return reals.x * values.x + (reals.y * values.y + (reals.z * values.z + (reals.w * values.w + sum)));
}

// `low` has the sum's low bits above `spare` bits of zeros. An estimate that is not finite gives a NaN.
static inline float roundedSum(float estimate, float scale, uint low, int spare) {
#pragma clang fp contract(on)
  // Adding this rounds to a multiple of 2 ^ kEstimateBits, and leaves the multiplier in the low bits.
  const float offset = 0x1.8p23f * (1 << kEstimateBits);
  float shifted = estimate * scale + offset;
  float high = shifted - offset;
  float rest = as_int(low - (as_uint(shifted) << (kEstimateBits + spare))) >> spare;
  float toEven = high + rest;
  float error = high - toEven + rest;
  return toEven + (toEven * 0x1p-40f + error);  // less than a unit more, which decides nothing but a tie
}

// Zero, unless the quad's exponent had to be raised and its texels are not all zeros.
static inline int misfit(int exponent, int raised) { return __builtin_elementwise_min(exponent, raised - exponent); }

// A quad's sum in units of the exponent kSpareBits above `lowest`, rounded down, and shifted up by kSpareBits.
static inline uint alignedLowBits(float4 values, int4 weights, int exponent, int lowest) {
  uint sum = cutSum(values, weights, scaleOf(exponent, kFloatBits));
  return sum << ((uint)(exponent - lowest) >> kExponentShift) & -(1u << kSpareBits);
}

// A NaN says that the texels are beyond this method: not finite, very large or small, or far apart between slices.
SPECIALISED static float blendOrdinaryFloats(uint quads, float8 values, int8 weights) {
  float estimate = roughSum(values.lo, weights.lo, -0.0f);
  int near = largestExponent(values.lo, weights.lo);
  if (quads == 0) {
    int exponent = __builtin_elementwise_max(near, (int)kLeastQuickExponent);
    float scale = scaleOf(exponent, kFloatBits);
    float sum = roundedSum(estimate, scale, cutSum(values.lo, weights.lo, scale), 0);
    return as_float(as_int(sum * unitOf(exponent, kFloatBits + kFractionBits)) | -(misfit(near, exponent) != 0));
  }
  int far = largestExponent(values.hi, weights.hi);
  int common = commonExponent(largestOf((int4)(near, far, kLeastQuickExponent, kLeastQuickExponent)));
  int lowest = common - exponents(kSpareBits);
  int2 raised = __builtin_elementwise_max((int2)(near, far), (int2)max(lowest, (int)kLeastQuickExponent));
  uint low = alignedLowBits(values.lo, weights.lo, raised.lo, lowest) +
             alignedLowBits(values.hi, weights.hi, raised.hi, lowest);
  float sum = roundedSum(roughSum(values.hi, weights.hi, estimate), scaleOf(common, kFloatBits), low, kSpareBits);
  bool misfits = (misfit(near, raised.lo) | misfit(far, raised.hi)) != 0;
  return as_float(as_int(sum * unitOf(common, kFloatBits + kFractionBits)) | -misfits);
}

// Keeps a rare path's work inside that path.
static inline int4 pinned(int4 v) { return (int4)(__weft_pin(v.x), __weft_pin(v.y), __weft_pin(v.z), __weft_pin(v.w)); }

SPECIALISED static float blendFloats(uint blended, uint quads, float16 values, int16 weights, int8 fractions) {
  if (quads & kCoarseLevel) return blendAnyFloats(quads, values, weights, fractions);
  float blend = blendOrdinaryFloats(quads, values.lo, weights.lo);
  if (__weft_all(!isnan(blend))) return blend;
  fractions.lo = pinned(fractions.lo);
  weights.lo = levelWeights(blended, fractions.lo);
  return blendAnyFloats(quads, values, weights, fractions);
}

// sRGB. The card's table of linear values, in units of 2 ^ -14, as read from it code by code.
static constant ushort kGpuLinearFromSrgb[256] = {
    0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 66, 72, 78,
    85, 92, 99, 107, 115, 123, 131, 140, 150, 159, 169, 180, 190, 201, 213, 224,
    236, 250, 262, 276, 290, 304, 318, 332, 348, 364, 380, 396, 412, 430, 448, 466,
    484, 504, 524, 544, 564, 584, 604, 624, 648, 672, 692, 716, 740, 764, 788, 816,
    840, 864, 896, 920, 944, 976, 1000, 1032, 1064, 1088, 1120, 1152, 1184, 1216, 1248, 1280,
    1312, 1352, 1384, 1416, 1456, 1488, 1528, 1560, 1600, 1640, 1672, 1712, 1752, 1792, 1832, 1872,
    1920, 1952, 2000, 2048, 2080, 2128, 2176, 2224, 2272, 2320, 2368, 2416, 2464, 2512, 2560, 2608,
    2656, 2704, 2752, 2816, 2864, 2912, 2976, 3024, 3072, 3136, 3184, 3248, 3296, 3360, 3424, 3472,
    3536, 3600, 3664, 3712, 3776, 3840, 3904, 3968, 4032, 4096, 4160, 4224, 4288, 4352, 4416, 4512,
    4576, 4640, 4704, 4768, 4864, 4928, 4992, 5056, 5152, 5216, 5280, 5376, 5440, 5536, 5600, 5696,
    5760, 5824, 5920, 6016, 6080, 6176, 6240, 6336, 6400, 6496, 6592, 6688, 6752, 6848, 6944, 7008,
    7104, 7200, 7296, 7392, 7488, 7584, 7680, 7744, 7872, 7936, 8064, 8128, 8256, 8320, 8448, 8512,
    8640, 8768, 8832, 8960, 9024, 9152, 9280, 9344, 9472, 9600, 9664, 9792, 9920, 9984, 10112, 10240,
    10304, 10432, 10560, 10688, 10816, 10880, 11008, 11136, 11264, 11392, 11456, 11584, 11712, 11840, 11968, 12096,
    12224, 12352, 12480, 12608, 12736, 12864, 12992, 13120, 13248, 13376, 13504, 13632, 13760, 13888, 14016, 14144,
    14272, 14400, 14528, 14656, 14848, 14976, 15104, 15232, 15360, 15488, 15616, 15744, 16000, 16128, 16256, 16384,
};

static inline float4 gpuLinearFromSrgb(uint4 codes) {
  constant ushort* table = kGpuLinearFromSrgb;
  return (float4)(table[codes.x], table[codes.y], table[codes.z], table[codes.w]) * 0x1p-14f;
}

// Each run of eight entries shares the exponent of its last, and has 7 fraction bits. A quad is cut to the last place of
// its largest entry, with no guard bits, and is then blended as halves are.
static inline float4 srgbQuad(uint4 codes, int4 weights) {
  int exponent = as_int(gpuLinearFromSrgb(largestOf(as_int4(codes) & (weights != 0)) | 7).x) & kExponentMask;
  return __builtin_elementwise_trunc(gpuLinearFromSrgb(codes) * scaleOf(exponent, 7)) * unitOf(exponent, 7);
}

static inline float16 halfValues(uint16 codes) {
  return (float16)(floatsFromHalves(codes.lo.lo), floatsFromHalves(codes.lo.hi), floatsFromHalves(codes.hi.lo),
                   floatsFromHalves(codes.hi.hi));
}

// A stored channel's value. `blended` is the number of axes that have two texels.
SPECIALISED static float blendChannel(uint image, uint channel, uint blended, uint quads, uint16 codes, int16 weights,
                                      int8 fractions) {
  if (channel >= channelCount(image)) return 0.0f;
  if (holdsHalves(image)) return blendHalves(quads, halfValues(codes), weights, fractions);
  if (encodingOf(image) == kFloat) return blendFloats(blended, quads, as_float16(codes), weights, fractions);
  if ((image & kImageSrgb) && channel < 3) {
    float16 values = (float16)(srgbQuad(codes.lo.lo, weights.lo.lo), srgbQuad(codes.lo.hi, weights.lo.hi),
                               srgbQuad(codes.hi.lo, weights.hi.lo), srgbQuad(codes.hi.hi, weights.hi.hi));
    return blendFiniteHalves(quads, values, weights);
  }
  uint sixteenBits = encodingOf(image) << kImageEncodingShift | 16 << kImageBitsShift;
  return normalized(sixteenBits, blendCodes(image, channel, codes, weights)).x;
}
