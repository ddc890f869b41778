// The sampler of NVIDIA's texture units, which images with kImageGpuFilter use. docs/gpu.md has the model, and
// benchmarks/gpu records the reads that it was worked out from.
#pragma once

#include "image_gpu_blend.h"
#include "image_pack.h"

static inline bool samplesAsGpu(uint image) { return image & kImageGpuFilter; }

// A border colour is cut to four bits more than a channel has, and then rounded with ties towards zero.
static inline uint4 normalizedBorderCodes(uint image, float4 values) {
  int4 tops = as_int4(topCodes(image));
  float4 magnitudes = isSigned(image) ? __builtin_elementwise_abs(values) : values;
  magnitudes = magnitudes > 0.0f ? (magnitudes < 1.0f ? magnitudes : 1.0f) : 0.0f;
  double4 scales = __builtin_convertvector((tops + 1) << kGuardBits, double4);
  double4 cut = __builtin_elementwise_trunc(__builtin_convertvector(magnitudes, double4) * scales) / scales;
  double4 rounded = __builtin_elementwise_ceil(cut * __builtin_convertvector(tops, double4) - 0.5);
  int4 codes = __builtin_convertvector(rounded, int4);
  return as_uint4(values < 0.0f ? -codes : codes);
}

static inline uint4 srgbBorderCodes(uint image, float4 values) {
  float4 encoded = srgbFromLinear(values > 0.0f ? values : 0.0f) * 255.0f + 0.5f;
  return (uint4)(__builtin_convertvector(encoded.xyz, uint3), normalizedBorderCodes(image, values).w);
}

static inline uint4 halfBorderCodes(float4 values) {
  ushort4 halves;
  vstore_half4_rtz(values, 0, (half*)&halves);
  return __builtin_convertvector(halves, uint4);
}

// The card holds the border as a texel of the image's format.
SPECIALISED static uint4 borderTexel(uint image, uint sampler, constant SamplerState* state) {
  if (!(sampler & kSamplerHasBorderColor)) return 0;
  uint4 codes = inStoredOrder(image, borderColor(state));
  if (holdsHalves(image)) codes = halfBorderCodes(as_float4(codes));
  else if (image & kImageSrgb) codes = srgbBorderCodes(image, as_float4(codes));
  else if (isNormalized(image)) codes = normalizedBorderCodes(image, as_float4(codes));
  return packed(image, codes);
}

// A texel's colour, or the border's.
SPECIALISED static uint4 gpuDecode(uint image, uint sampler, uint form, constant SamplerState* state, uint4 words,
                                   bool border) {
  if (sampler & kSamplerHasBorderColor) words = border ? borderTexel(image, sampler, state) : words;
  if (form == kIntegers || !(image & kImageSrgb)) return decodeTexel(image, form, words);
  float4 channels = normalized(image, channelValues(image, words));
  channels.xyz = gpuLinearFromSrgb(unpack(image, words)).xyz;
  return inForm(form, swizzled(image, as_uint4(channels), as_uint(1.0f)));
}

SPECIALISED static uint4 gpuSampleNearest(uint image, uint sampler, uint shape, uint form, constant ImageLevel* level,
                                          constant SamplerState* state, float4 at) {
  Nearest x = gpuNearest(sampler, shape, level, 0, at.x);
  Nearest y = gpuNearest(sampler, shape, level, 1, at.y);
  Nearest z = gpuNearest(sampler, shape, level, 2, at.z);
  bool border = x.border | y.border | z.border;
  uint4 words = loadTexel(image, texelAddress(image, shape, level, level->data, x.index, y.index, z.index));
  return gpuDecode(image, sampler, form, state, border ? 0 : words, border);
}

// Where a level's quads are.
typedef struct {
  uint image;
  uint shape;
  constant ImageLevel* level;
  bool paired;  // the same for all of a vector's work-items
  GpuTaps x;
  GpuTaps y;
  GpuTaps z;
} GpuFootprint;

__attribute__((always_inline)) static inline uint8 loadRow(const GpuFootprint* f, bool secondRow, bool secondSlice) {
  bool stepRow = secondRow && f->y.adjacent, stepSlice = secondSlice && f->z.adjacent;
  global uchar* base = f->level->data + (stepRow ? f->level->rowPitch : 0) + (stepSlice ? f->level->slicePitch : 0);
  return loadTexels(f->image, f->shape, f->level, base, f->paired, f->x.loaded,
                    secondRow && !stepRow ? f->y.loaded.hi : f->y.loaded.lo,
                    secondSlice && !stepSlice ? f->z.loaded.hi : f->z.loaded.lo);
}

#define MASKED(a, b, mask) (((a) & ~(uint)(mask)) | ((b) & (uint)(mask)))
// From the words of the two texels, rows or quads that were loaded along an axis, those of one that is wanted.
#define PICK(taps, which, low, high, border) MASKED(MASKED(low, high, taps.picks.which), border, taps.outside.which)
#define PICK_BOTH(taps, low, high, border) PICK(taps, lo, low, high, border), PICK(taps, hi, low, high, border)

__attribute__((always_inline)) static inline uint16 pickWithin(const GpuFootprint* f, uint16 quad, uint4 border) {
  uint8 top = (uint8)(PICK_BOTH(f->x, quad.lo.lo, quad.lo.hi, border));
  uint8 bottom = (uint8)(PICK_BOTH(f->x, quad.hi.lo, quad.hi.hi, border));
  return (uint16)(PICK_BOTH(f->y, top, bottom, border.xyzwxyzw));
}

// What a level gives to a read: the words of its two quads, and the position between their texels.
typedef struct {
  uint16 near;
  uint16 far;
  int3 fractions;
} Quads;

__attribute__((always_inline)) static inline Quads loadQuads(uint image, uint sampler, uint shape, uint blended,
                                                             constant ImageLevel* level, constant SamplerState* state,
                                                             int3 position) {
  GpuFootprint f = {image, shape, level};
  f.x = gpuTaps(image, sampler, shape, blended, level, 0, position.x);
  f.y = gpuTaps(image, sampler, shape, blended, level, 1, position.y);
  f.z = gpuTaps(image, sampler, shape, blended, level, 2, position.z);
  f.paired = f.x.adjacent || __weft_all(f.x.loaded.hi == f.x.loaded.lo + 1);
  uint16 near = (uint16)(loadRow(&f, false, false), blended > 1 ? loadRow(&f, true, false) : 0);
  uint16 far = blended > 2 ? (uint16)(loadRow(&f, false, true), loadRow(&f, true, true)) : 0;
  Quads quads = {near, far, (int3)(f.x.fraction, f.y.fraction, f.z.fraction)};
  if (!__weft_all(f.x.asWanted & f.y.asWanted & f.z.asWanted)) {
    uint4 border = borderTexel(image, sampler, state);
    near = pickWithin(&f, near, border);
    far = pickWithin(&f, far, border);
    quads = (Quads){PICK_BOTH(f.z, near, far, border.xyzwxyzwxyzwxyzw), quads.fractions};
    if (blended < 2) quads.near.hi = 0;
    if (blended < 3) quads.far = 0;
  }
  return quads;
}

SPECIALISED static uint4 quadCodes(uint image, uint channel, uint16 words) {
  return (uint4)(unpack(image, words.lo.lo)[channel], unpack(image, words.lo.hi)[channel],
                 unpack(image, words.hi.lo)[channel], unpack(image, words.hi.hi)[channel]);
}

// All that a read blends.
typedef struct {
  uint image;
  uint blended;
  uint quads;
  Quads fine;
  Quads coarse;
  float16 weights;
  int8 fractions;
} Blend;

__attribute__((always_inline)) static inline uint channelOf(const Blend* b, uint channel) {
  uint16 codes = (uint16)(quadCodes(b->image, channel, b->fine.near), quadCodes(b->image, channel, b->fine.far),
                          quadCodes(b->image, channel, b->coarse.near), quadCodes(b->image, channel, b->coarse.far));
  return as_uint(blendChannel(b->image, channel, b->blended, b->quads, codes, b->weights, b->fractions));
}

__attribute__((always_inline)) static inline uint4 colorOf(const Blend* b) {
  uint4 channels = (uint4)(channelOf(b, 0), channelOf(b, 1), channelOf(b, 2), channelOf(b, 3));
  return swizzled(b->image, channels, as_uint(1.0f));
}

// Keeps the work of a rare path inside that path.
static inline float2 pinned(float2 v) { return as_float2((int2)(__weft_pin(as_int(v.x)), __weft_pin(as_int(v.y)))); }

SPECIALISED static uint4 blendLevel(uint image, uint sampler, uint shape, uint blended, constant ImageLevel* level,
                                    constant SamplerState* state, int3 position) {
  Blend b = {image, blended, blended == 3 ? kFarSlice : 0};
  b.fine = loadQuads(image, sampler, shape, blended, level, state, position);
  b.fractions.lo = (int4)(b.fine.fractions, kWhole);
  b.weights.lo = levelWeights(blended, true, b.fractions.lo);
  if (encodingOf(image) != kFloat || holdsHalves(image)) return colorOf(&b);

  uint8 quick = blendAlikeFloats(blended, b.fine.near, b.fine.far, b.weights.lo);
  uint4 wrong = (uint4)(0, 1, 2, 3) < channelCount(image) ? quick.hi : 0;
  if (__weft_all((wrong.x | wrong.y | wrong.z | wrong.w) == 0)) return swizzled(image, quick.lo, as_uint(1.0f));
  b.weights.s01 = pinned(b.weights.s01);
  if (blended > 1) b.weights.s23 = pinned(b.weights.s23);
  if (blended > 2) b.weights.s4567 = (float4)(pinned(b.weights.s45), pinned(b.weights.s67));
  return colorOf(&b);
}

static inline bool canBlend(uint image, uint form) {
  return form != kIntegers && (isNormalized(image) || encodingOf(image) == kFloat);
}

SPECIALISED static uint4 gpuSampleLevel(uint image, uint sampler, uint shape, uint form, constant ImageLevel* level,
                                        constant SamplerState* state, float4 at) {
  if (!canBlend(image, form) || !(sampler & kSamplerLinear))
    return gpuSampleNearest(image, sampler & ~kSamplerLinear, shape, form, level, state, at);
  int3 position = gpuPositions(sampler, shape, level, at);
  // As in the exact filter, sampling along a row's centre needs half of the work. Rows that repeat are loaded in two
  // ways already, and more code would keep the kernel from running two vectors at a time.
  if (dimensionsOf(shape) == 2 && addressingOf(sampler, 0) != kSamplerAddressRepeat &&
      __weft_all(position.y % kWhole == 0))
    return inForm(form, blendLevel(image, sampler, shape, 1, level, state, position));
  return inForm(form, blendLevel(image, sampler, shape, dimensionsOf(shape), level, state, position));
}

// The level of detail is rounded down to a 256th. Two levels share the 256 of weight, and are rounded together.
SPECIALISED static uint4 gpuSampleLod(uint image, uint sampler, uint shape, uint form, constant ImageView* view,
                                      constant SamplerState* state, float4 at, float lod) {
  int lastLevel = view->levelCount - 1;
  int fixed = (int)(clampCoordinate(positivePart(lod), lastLevel) * kWhole);
  if (!canBlend(image, form) || !(sampler & kSamplerMipLinear))
    return gpuSampleLevel(image, sampler, shape, form, view->levels + (fixed + kWhole / 2) / kWhole, state, at);

  constant ImageLevel* fine = view->levels + fixed / kWhole;
  constant ImageLevel* coarse = view->levels + clampIndex(fixed / kWhole + 1, lastLevel);
  int3 inFine = gpuPositions(sampler, shape, fine, at), inCoarse = gpuPositions(sampler, shape, coarse, at);
  uint blended = sampler & kSamplerLinear ? dimensionsOf(shape) : 1;
  Blend b = {image, blended, kCoarseLevel | (blended == 3 ? kFarSlice : 0)};
  b.fine = loadQuads(image, sampler, shape, blended, fine, state, inFine);
  b.coarse = loadQuads(image, sampler, shape, blended, coarse, state, inCoarse);
  b.fractions = (int8)(b.fine.fractions, kWhole - fixed % kWhole, b.coarse.fractions, fixed % kWhole);
  b.weights = (float16)(levelWeights(blended, false, b.fractions.lo), levelWeights(blended, false, b.fractions.hi));
  return colorOf(&b);
}
