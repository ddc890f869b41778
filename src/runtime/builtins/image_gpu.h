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
  float4 channels = (float4)(gpuLinearFromSrgb(unpack(image, words)).xyz, normalized(image, channelValues(image, words)).w);
  return inForm(form, swizzled(image, as_uint4(channels), as_uint(1.0f)));
}

// The words of the texel or the border at any index that gpuTap takes.
SPECIALISED static uint4 loadAnywhere(uint image, uint sampler, uint shape, constant ImageLevel* level,
                                      constant SamplerState* state, int3 at) {
  Nearest x = gpuTap(sampler, shape, level, 0, at.x);
  Nearest y = gpuTap(sampler, shape, level, 1, at.y);
  Nearest z = gpuTap(sampler, shape, level, 2, at.z);
  uint4 border = borderTexel(image, sampler, state);
  uint4 words = loadTexel(image, texelAddress(image, shape, level, level->data, x.index, y.index, z.index));
  return (x.border | y.border | z.border) ? border : words;
}

// Two neighbours along x, `row` rows and `slice` slices on from `first`. `inside` is the same for all of a vector's
// work-items.
SPECIALISED static uint8 loadNeighbours(uint image, uint sampler, uint shape, constant ImageLevel* level,
                                        constant SamplerState* state, bool inside, int3 first, int row, int slice) {
  if (inside) {
    global uchar* base = level->data + row * level->rowPitch + slice * level->slicePitch;
    return loadTexelPair(image, texelAddress(image, shape, level, base, first.x, first.y, first.z));
  }
  return (uint8)(loadAnywhere(image, sampler, shape, level, state, first + (int3)(0, row, slice)),
                 loadAnywhere(image, sampler, shape, level, state, first + (int3)(1, row, slice)));
}

// The words of a level's two quads.
typedef struct {
  uint16 near;
  uint16 far;
} Quads;

__attribute__((always_inline)) static inline Quads loadRows(uint image, uint sampler, uint shape, uint blended,
                                                            constant ImageLevel* level, constant SamplerState* state,
                                                            bool inside, int3 first) {
  Quads words = {0, 0};
  words.near.lo = loadNeighbours(image, sampler, shape, level, state, inside, first, 0, 0);
  if (blended > 1) words.near.hi = loadNeighbours(image, sampler, shape, level, state, inside, first, 1, 0);
  if (blended > 2) {
    words.far.lo = loadNeighbours(image, sampler, shape, level, state, inside, first, 0, 1);
    words.far.hi = loadNeighbours(image, sampler, shape, level, state, inside, first, 1, 1);
  }
  return words;
}

static inline bool startsWithin(uint shape, uint blended, constant ImageLevel* level, uint axis, int first) {
  return axis >= dimensionsOf(shape) || (uint)first < (uint)level->size[axis] - (axis < blended);
}

// Away from the edges, each row takes one load and no addressing mode matters.
__attribute__((always_inline)) static inline Quads loadQuads(uint image, uint sampler, uint shape, uint blended,
                                                             constant ImageLevel* level, constant SamplerState* state,
                                                             int3 position) {
  int3 first = position >> kFractionBits;
  bool inside = startsWithin(shape, blended, level, 0, first.x);
  inside &= startsWithin(shape, blended, level, 1, first.y);
  inside &= startsWithin(shape, blended, level, 2, first.z);
  if (__weft_all(inside)) return loadRows(image, sampler, shape, blended, level, state, true, first);
  return loadRows(image, sampler, shape, blended, level, state, false, pinned(first.xyzz).xyz);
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
  int16 weights;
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

static inline int4 fractionsOf(int3 position, int weight) { return (int4)(position & (kWhole - 1), weight); }

SPECIALISED static uint4 blendLevel(uint image, uint sampler, uint shape, uint blended, constant ImageLevel* level,
                                    constant SamplerState* state, int3 position) {
  Blend b = {image, blended, blended == 3 ? kFarSlice : 0};
  b.fine = loadQuads(image, sampler, shape, blended, level, state, position);
  b.fractions.lo = fractionsOf(position, kWhole);
  b.weights.lo = levelWeights(blended, b.fractions.lo);
  return colorOf(&b);
}

static inline bool canBlend(uint image, uint form) {
  return form != kIntegers && (isNormalized(image) || encodingOf(image) == kFloat);
}

SPECIALISED static uint4 gpuSampleLevel(uint image, uint sampler, uint shape, uint form, constant ImageLevel* level,
                                        constant SamplerState* state, float4 at) {
  if (!canBlend(image, form)) sampler &= ~kSamplerLinear;
  int3 position = gpuPositions(sampler, shape, level, at);
  if (!(sampler & kSamplerLinear)) {
    uint4 words = loadAnywhere(image, sampler, shape, level, state, position >> kFractionBits);
    return gpuDecode(image, sampler, form, state, words, false);
  }
  // As in the exact filter, sampling along a row's centre needs half of the work.
  if (dimensionsOf(shape) == 2 && __weft_all(position.y % kWhole == 0))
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
  b.fractions = (int8)(fractionsOf(inFine, kWhole - fixed % kWhole), fractionsOf(inCoarse, fixed % kWhole));
  b.weights = (int16)(levelWeights(blended, b.fractions.lo), levelWeights(blended, b.fractions.hi));
  return colorOf(&b);
}
