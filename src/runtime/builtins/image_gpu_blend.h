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

// Every product here is exact, with or without an FMA.
static inline float floorOfSum(float a, float b, float addend) {
#pragma clang fp contract(on)
  return __builtin_floorf(a * b + addend);
}

// Rounds half up.
static inline float roundedProduct(float a, float b) { return floorOfSum(a, b, 0.5f); }

// `fraction` 256ths of a weight. `whole` says that the weight is 256, which saves the arithmetic.
static inline float partOf(float weight, bool whole, float fraction) {
  return whole ? fraction : roundedProduct(weight, fraction / kWhole);
}

// Each split rounds one part and leaves the rest to the other.
static inline float4 quadWeights(float weight, bool whole, float2 fractions) {
  float right = partOf(weight, whole, fractions.x), left = weight - right;
  float topLeft = partOf(left, false, kWhole - fractions.y);
  // Where gpuTaps has moved the last column to the right, the card has it on the left and gives a tie to the top.
  float lead = kWhole + 0.499f - fractions.x;
  float bottomRight = floorOfSum(right, fractions.y / kWhole, whole || lead > 0.5f ? 0.5f : lead);
  return (float4)(topLeft, right - bottomRight, left - topLeft, bottomRight);
}

// Here and below, `blended` is the number of axes that have two texels, and `fractions` has a level's position past its
// first texel in xyz and the level's weight in w.
SPECIALISED static float8 levelWeights(uint blended, bool whole, int4 fractions) {
  float4 f = __builtin_convertvector(fractions, float4);
  if (blended == 1) {
    float right = partOf(f.w, whole, f.x);
    return (float8)(f.w - right, right, 0, 0, (float4)0);
  }
  if (blended == 2) return (float8)(quadWeights(f.w, whole, f.xy), (float4)0);
  float near = partOf(f.w, whole, kWhole - f.z);
  return (float8)(quadWeights(near, false, f.xy), quadWeights(f.w - near, false, f.xy));
}

// These sums are exact, so their order is free: two chains halve the wait.
static inline float2 addRow(float2 sums, float2 values, float2 weights) {
#pragma clang fp contract(on)
  return values * weights + sums;
}

SPECIALISED static float quadSum(uint blended, float4 values, float4 weights) {
#pragma clang fp contract(on)
  if (blended == 1) return values.y * weights.y + values.x * weights.x;
  float2 sums = addRow(values.lo * weights.lo, values.hi, weights.hi);
  return sums.x + sums.y;
}

SPECIALISED static float levelSum(uint blended, float8 values, float8 weights) {
  if (blended < 3) return quadSum(blended, values.lo, weights.lo);
  float2 sums = addRow(values.s01 * weights.s01, values.s23, weights.s23);
  sums = addRow(addRow(sums, values.s45, weights.s45), values.s67, weights.s67);
  return sums.x + sums.y;
}

static inline int largestOf(int4 v) {
  int2 pair = __builtin_elementwise_max(v.lo, v.hi);
  return __builtin_elementwise_max(pair.x, pair.y);
}

// Normalised integers. The result is a 16-bit code, whatever the format.
SPECIALISED static float blendCodes(uint image, uint channel, uint blended, uint quads, uint16 codes, float16 weights) {
  // A packed channel's bits are repeated to fill 16.
  if (baseBits(image) % 8 != 0) codes = codes * (UINT_MAX / topCodes(image)[channel]) >> 16;
  float16 values = __builtin_convertvector(as_int16(codes), float16);
  float sum = levelSum(blended, values.lo, weights.lo);
  if (quads & kCoarseLevel) sum += levelSum(blended, values.hi, weights.hi);
  if (!isSigned(image)) return roundedProduct(sum, (baseBits(image) == 8 ? 257.0f : 1.0f) / kWhole);
  // Shifts stand in for the factor 32767 / (127 * 256), to within a code.
  int whole = (int)sum;
  float code = baseBits(image) == 8 ? whole + (((whole >> 4) + (whole >> 12) + 4) >> 3) : (whole + kWhole / 2) >> 8;
  return code > -SHRT_MAX ? code : -SHRT_MAX;
}

// Floats and halves. A quad's texels are cut, towards zero, to four bits below the last place of the largest that has
// any weight. Their weighted sum is exact. Adding two quads rounds each down to the same number of bits below their
// common exponent, which is a multiple of 4. The total is rounded to the format with ties away from zero.
//
// An exponent is held as in a float: biased, and shifted by kExponentShift.

enum { kExponentShift = FLT_MANT_DIG - 1, kExponentBias = FLT_MAX_EXP - 1, kExponentMask = 0xff << kExponentShift };
enum { kGuardBits = 4, kFloatBits = FLT_MANT_DIG - 1 + kGuardBits, kHalfBits = HALF_MANT_DIG - 1 + kGuardBits };

static inline int exponents(int count) { return count * (1 << kExponentShift); }
static inline int commonExponent(int exponent) { return exponent & exponents(-4); }
static inline int largestExponent(float4 values, float4 weights) {
  return largestOf(as_int4(values) & (weights != 0.0f) & kExponentMask);
}

// What moves `bits` fraction bits of a number with this exponent before the point, and what moves them back.
static inline float scaleOf(int exponent, int bits) {
  return as_float(((uint)(2 * kExponentBias + bits) << kExponentShift) - exponent);
}
static inline float unitOf(int exponent, int bits) { return as_float(exponent - exponents(bits)); }

// An infinity or a NaN counts wherever the position is less than a texel away, even if its weight was rounded to 0.
SPECIALISED static float8 touchedTexels(uint blended, float8 values, int4 fractions) {
  int3 first = fractions.xyz != kWhole, second = (fractions.xyz != 0) & ((uint3)(0, 1, 2) < blended);
  int2 row = (int2)(first.x, second.x) & -(fractions.w != 0);
  int4 quad = (int4)(row & first.y, row & second.y);
  return as_float8(as_int8(values) & (int8)(quad & first.z, quad & second.z));
}

// Replaces a blend if a texel is not finite. `nan` is the bits that the card gives for every NaN.
SPECIALISED static float unlessInfinite(float blend, uint blended, uint quads, float16 values, int8 fractions,
                                        uint nan) {
  const float8 weights = 1.0f / 32;  // finite texels cannot overflow
  float sum = levelSum(blended, touchedTexels(blended, values.lo, fractions.lo), weights);
  if (quads & kCoarseLevel) sum += levelSum(blended, touchedTexels(blended, values.hi, fractions.hi), weights);
  float infinite = sum == sum ? sum : as_float(nan);
  return __builtin_fabsf(sum) < INFINITY ? blend : infinite;
}

typedef struct {
  int sum;  // in units of kHalfBits + kFractionBits below the exponent
  int exponent;
} HalfSum;

static inline HalfSum halfQuad(uint blended, float4 values, float4 weights) {
  int exponent = __builtin_elementwise_max(largestExponent(values, weights), as_int((float)HALF_MIN));
  float4 cut = __builtin_elementwise_trunc((weights != 0.0f ? values : 0.0f) * scaleOf(exponent, kHalfBits));
  int common = commonExponent(exponent);
  return (HalfSum){(int)quadSum(blended, cut, weights) << ((exponent - common) >> kExponentShift), common};
}

static inline int alignedHalves(HalfSum part, int exponent) {
  return part.sum >> __builtin_elementwise_min((exponent - part.exponent) >> kExponentShift, 31);
}

static inline HalfSum addHalves(HalfSum a, HalfSum b) {
  int exponent = __builtin_elementwise_max(a.exponent, b.exponent);
  return (HalfSum){(uint)alignedHalves(a, exponent) + alignedHalves(b, exponent), exponent};
}

SPECIALISED static float blendFiniteHalves(uint blended, uint quads, float16 values, float16 weights) {
  HalfSum total = halfQuad(blended, values.lo.lo, weights.lo.lo);
  if (quads & kFarSlice) total = addHalves(total, halfQuad(blended, values.lo.hi, weights.lo.hi));
  if (quads & kCoarseLevel) total = addHalves(total, halfQuad(blended, values.hi.lo, weights.hi.lo));
  if (quads == (kFarSlice | kCoarseLevel)) total = addHalves(total, halfQuad(blended, values.hi.hi, weights.hi.hi));
  // A sum of several quads can have more bits than a float. They are dropped, so that nothing rounds twice.
  int sum = quads != 0 && __builtin_elementwise_abs(total.sum) >> FLT_MANT_DIG ? total.sum / 8 * 8 : total.sum;
  float exact = sum * unitOf(total.exponent, kHalfBits + kFractionBits);
  // Setting the last bit turns a tie away from zero.
  return floatsFromHalves(halvesFromFloats(as_float(as_uint(exact) | 1))).x;
}

typedef struct {
  double sum;
  int exponent;
} FloatSum;

static inline double powerOfTwo(int power) { return as_double((long)(power + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1)); }
static inline int lastPlace(int exponent) { return (exponent >> kExponentShift) - kExponentBias - kFloatBits; }

// Subnormal texels count as 0.
static inline FloatSum floatQuad(uint blended, float4 values, float4 weights) {
  int4 own = as_int4(values) & (weights != 0.0f) & kExponentMask;
  int exponent = largestOf(own);
  double4 scaled = __builtin_convertvector(own != 0 ? values : 0.0f, double4) * powerOfTwo(-lastPlace(exponent));
  double4 products = __builtin_elementwise_trunc(scaled) * __builtin_convertvector(weights, double4);
  double sum = blended == 1 ? products.x + products.y : products.x + products.y + (products.z + products.w);
  return (FloatSum){sum * powerOfTwo(lastPlace(exponent)), commonExponent(exponent)};
}

static inline FloatSum addFloats(FloatSum a, FloatSum b) {
  int exponent = __builtin_elementwise_max(a.exponent, b.exponent);
  double2 units = __builtin_elementwise_floor((double2)(a.sum, b.sum) * powerOfTwo(-lastPlace(exponent)));
  return (FloatSum){(units.x + units.y) * powerOfTwo(lastPlace(exponent)), exponent};
}

// For any texels, in doubles, which hold every sum exactly.
SPECIALISED static float blendAnyFloats(uint blended, uint quads, float16 values, float16 weights, int8 fractions) {
  FloatSum total = floatQuad(blended, values.lo.lo, weights.lo.lo);
  if (quads & kFarSlice) total = addFloats(total, floatQuad(blended, values.lo.hi, weights.lo.hi));
  if (quads & kCoarseLevel) total = addFloats(total, floatQuad(blended, values.hi.lo, weights.hi.lo));
  if (quads == (kFarSlice | kCoarseLevel)) total = addFloats(total, floatQuad(blended, values.hi.hi, weights.hi.hi));
  float blend = (float)as_double(as_ulong(total.sum / kWhole) | 1);
  blend = __builtin_fabsf(blend) < FLT_MIN ? __builtin_copysignf(0.0f, blend) : blend;
  return unlessInfinite(blend, blended, quads, values, fractions, 0x7fffffff);
}

// The quick way with floats takes all channels at once. It is for texels that have one sign and lie within a factor of
// 4 of the first. None of those is cut, and their upper and their lower 12 bits each have a sum that a float holds.
typedef struct {
  float4 upper;
  float4 lower;
  uint4 floor;   // the bits of a quarter of the first texel
  uint4 spread;  // the OR of how far each texel's bits lie above those
} SplitSum;

static inline float4 upperBits(uint4 texel) { return as_float4(texel & -(1u << FLT_MANT_DIG / 2)); }
static inline float4 lowerBits(uint4 texel) { return as_float4(texel) - upperBits(texel); }

__attribute__((always_inline)) static inline void addTexel(SplitSum* sum, uint4 texel, float weight) {
#pragma clang fp contract(on)
  sum->upper += upperBits(texel) * weight;
  sum->lower += lowerBits(texel) * weight;
  sum->spread |= texel - sum->floor;
}

__attribute__((always_inline)) static inline void addPair(SplitSum* sum, uint8 texels, float2 weights) {
  addTexel(sum, texels.lo, weights.lo);
  addTexel(sum, texels.hi, weights.hi);
}

// Gives the stored channels' bits in `lo`, and in `hi` zeros where they are right.
SPECIALISED static uint8 blendAlikeFloats(uint blended, uint16 near, uint16 far, float8 weights) {
#pragma clang fp contract(on)
  uint4 first = near.lo.lo;
  SplitSum sum = {upperBits(first) * weights.s0, lowerBits(first) * weights.s0, first - exponents(kGuardBits / 2), 0};
  addTexel(&sum, near.lo.hi, weights.s1);
  if (blended > 1) addPair(&sum, near.hi, weights.s23);
  if (blended > 2) addPair(&sum, far.lo, weights.s45);
  if (blended > 2) addPair(&sum, far.hi, weights.s67);
  // Setting the last bit of anything but 0 turns a tie away from zero.
  int4 lower = as_int4(sum.lower);
  float4 total = sum.upper + as_float4(lower | (1 & (lower != 0)));
  // Scaling down and up changes a total that is not finite, or so small that a texel may be subnormal.
  int4 unusual = total * 0x1p-60f * 0x1p60f - total != 0.0f;
  return (uint8)(as_uint4(total / kWhole), (sum.spread & exponents(-kGuardBits)) | as_uint4(unusual));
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

// Each run of eight entries shares the exponent of its last, and has 7 fraction bits. A quad is cut to the last place
// of its largest entry, with no guard bits, and is then blended as halves are.
static inline float4 srgbQuad(uint4 codes, float4 weights) {
  int exponent = as_int(gpuLinearFromSrgb(largestOf(as_int4(codes) & (weights != 0.0f)) | 7).x) & kExponentMask;
  return __builtin_elementwise_trunc(gpuLinearFromSrgb(codes) * scaleOf(exponent, 7)) * unitOf(exponent, 7);
}

static inline float16 halfValues(uint16 codes) {
  return (float16)(floatsFromHalves(codes.lo.lo), floatsFromHalves(codes.lo.hi), floatsFromHalves(codes.hi.lo),
                   floatsFromHalves(codes.hi.hi));
}

// A stored channel's value.
SPECIALISED static float blendChannel(uint image, uint channel, uint blended, uint quads, uint16 codes, float16 weights,
                                      int8 fractions) {
  if (channel >= channelCount(image)) return 0.0f;
  if (holdsHalves(image)) {
    float16 values = halfValues(codes);
    float blend = blendFiniteHalves(blended, quads, values, weights);
    return unlessInfinite(blend, blended, quads, values, fractions, 0x7fffe000);
  }
  if (encodingOf(image) == kFloat) return blendAnyFloats(blended, quads, as_float16(codes), weights, fractions);
  if ((image & kImageSrgb) && channel < 3) {
    float16 values = (float16)(srgbQuad(codes.lo.lo, weights.lo.lo), srgbQuad(codes.lo.hi, weights.lo.hi),
                               srgbQuad(codes.hi.lo, weights.hi.lo), srgbQuad(codes.hi.hi, weights.hi.hi));
    return blendFiniteHalves(blended, quads, values, weights);
  }
  uint sixteenBits = encodingOf(image) << kImageEncodingShift | 16 << kImageBitsShift;
  return normalized(sixteenBits, blendCodes(image, channel, blended, quads, codes, weights)).x;
}
