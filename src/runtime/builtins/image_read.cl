// The sampler: read_image*.
#include "image_address.h"
#include "image_decode.h"
#include "image_gpu.h"

// The standard border needs no case of its own: it is what a texel of zeros decodes to.
static inline uint4 loadNearest(uint image, uint shape, constant ImageLevel* level, int4 at, bool border) {
  uint4 words = loadTexel(image, texelAddress(image, shape, level, level->data, at.x, at.y, at.z));
  return border ? 0 : words;
}

static inline uint4 decodeNearest(uint image, uint sampler, uint form, constant SamplerState* state, uint4 words,
                                  bool border) {
  if (samplesAsGpu(image)) return gpuDecode(image, sampler, form, state, words, border);
  uint4 color = decodeTexel(image, form, words);
  if (!(sampler & kSamplerHasBorderColor)) return color;
  uint4 custom = inForm(form, borderColor(state));
  return border ? custom : color;
}

// Integer coordinates. Clamping would hide that neighbouring work-items read neighbouring texels, so vectors that lie
// inside the image go without it.
SPECIALISED static uint4 readTexel(uint image, uint sampler, uint shape, uint form, constant ImageLevel* level,
                                   constant SamplerState* state, int4 at) {
  uint4 words;
  bool border = false;
  if (__weft_all(containsTexel(shape, level, at))) {
    words = loadNearest(image, shape, level, at, false);
  } else {
    Nearest x = nearestToIndex(sampler, shape, level, 0, __weft_pin(at.x));
    Nearest y = nearestToIndex(sampler, shape, level, 1, __weft_pin(at.y));
    Nearest z = nearestToIndex(sampler, shape, level, 2, at.z);
    border = x.border | y.border | z.border;
    words = loadNearest(image, shape, level, (int4)(x.index, y.index, z.index, 0), border);
    words = (uint4)(__weft_pin(words.x), __weft_pin(words.y), __weft_pin(words.z), __weft_pin(words.w));
  }
  return decodeNearest(image, sampler, form, state, words, border);
}

SPECIALISED static uint4 sampleNearest(uint image, uint sampler, uint shape, uint form, constant ImageLevel* level,
                                       constant SamplerState* state, float4 at) {
  Nearest x = nearestTo(sampler, shape, level, 0, at.x);
  Nearest y = nearestTo(sampler, shape, level, 1, at.y);
  Nearest z = nearestTo(sampler, shape, level, 2, at.z);
  bool border = x.border | y.border | z.border;
  uint4 words = loadNearest(image, shape, level, (int4)(x.index, y.index, z.index, 0), border);
  return decodeNearest(image, sampler, form, state, words, border);
}

// In a float format, a texel of weight 0 may be infinite or NaN and must still add nothing.
SPECIALISED static float4 weighted(uint image, float4 value, float weight) {
  float4 product = weight * value;
  return encodingOf(image) == kFloat && weight == 0.0f ? 0.0f : product;
}

SPECIALISED static float4 addWeighted(uint image, float4 sum, float4 value, float weight) {
#pragma clang fp contract(on)
  float4 total = weight * value + sum;
  return encodingOf(image) == kFloat && weight == 0.0f ? sum : total;
}

SPECIALISED static float4 filterRow(uint image, uint shape, constant ImageLevel* level, global uchar* base, bool paired,
                                    int2 x, float2 weights, int y, int z) {
  uint8 words = loadTexels(image, shape, level, base, paired, x, y, z);
  float4 sum = weighted(image, channelValues(image, words.lo), weights.lo);
  return addWeighted(image, sum, channelValues(image, words.hi), weights.hi);
}

// Where the filter reads. Adjacent rows and slices differ in their base alone, so all of them share one offset.
typedef struct {
  uint image;
  uint sampler;
  uint shape;
  constant ImageLevel* level;
  bool paired;
  Taps x;
  Taps y;
  Taps z;
} Footprint;

__attribute__((always_inline)) static inline float4 rowOf(const Footprint* f, bool secondRow, bool secondSlice) {
  bool stepRow = secondRow && tapsAreAdjacent(f->image, f->sampler, 1);
  bool stepSlice = secondSlice && tapsAreAdjacent(f->image, f->sampler, 2);
  global uchar* base = f->level->data + (stepRow ? f->level->rowPitch : 0) + (stepSlice ? f->level->slicePitch : 0);
  return filterRow(f->image, f->shape, f->level, base, f->paired, (int2)(f->x.first, f->x.second),
                   (float2)(f->x.firstWeight, f->x.secondWeight), secondRow && !stepRow ? f->y.second : f->y.first,
                   secondSlice && !stepSlice ? f->z.second : f->z.first);
}

__attribute__((always_inline)) static inline float4 sliceOf(const Footprint* f, bool secondSlice) {
  float4 sum = weighted(f->image, rowOf(f, false, secondSlice), f->y.firstWeight);
  // Sampling along a row's centre is common (a table in each row, a horizontal filter) and needs half of the loads.
  if (dimensionsOf(f->shape) == 2 && __weft_all(f->y.secondWeight == 0.0f)) return sum;
  return addWeighted(f->image, sum, rowOf(f, true, secondSlice), f->y.secondWeight);
}

__attribute__((always_inline)) static inline float4 filtered(const Footprint* f) {
  if (dimensionsOf(f->shape) == 1) return rowOf(f, false, false);
  float4 front = sliceOf(f, false);
  if (dimensionsOf(f->shape) == 2) return front;
  return addWeighted(f->image, weighted(f->image, front, f->z.firstWeight), sliceOf(f, true), f->z.secondWeight);
}

static inline Taps tapsOrLayer(uint image, uint sampler, uint shape, constant ImageLevel* level, uint axis, float s) {
  if (axis < dimensionsOf(shape)) return tapsAround(image, sampler, level, axis, s);
  return (Taps){layerIndex(level, axis, s), 0, 1.0f, 0.0f};
}

static inline float coverageOf(Taps taps) { return taps.firstWeight + taps.secondWeight; }

SPECIALISED static float4 sampleLinear(uint image, uint sampler, uint shape, constant ImageLevel* level,
                                       constant SamplerState* state, float4 at) {
  Footprint f = {image, sampler, shape, level};
  f.x = tapsAround(image, sampler, level, 0, at.x);
  f.y = tapsOrLayer(image, sampler, shape, level, 1, at.y);
  f.z = tapsOrLayer(image, sampler, shape, level, 2, at.z);
  f.paired = tapsAreAdjacent(image, sampler, 0) || __weft_all(f.x.second == f.x.first + 1);
  uint4 channels = as_uint4(normalized(image, filtered(&f)));
  if (!(sampler & kSamplerHasBorderColor)) return as_float4(swizzled(image, channels, as_uint(1.0f)));

  float coverage = coverageOf(f.x) * coverageOf(f.y) * coverageOf(f.z);
  float4 color = as_float4(swizzled(image, channels, as_uint(coverage)));
  return coverage == 1.0f ? color : color + (1.0f - coverage) * as_float4(borderColor(state));
}

SPECIALISED static uint4 sampleLevel(uint image, uint sampler, uint shape, uint form, constant ImageLevel* level,
                                     constant SamplerState* state, float4 at) {
  if (samplesAsGpu(image)) return gpuSampleLevel(image, sampler, shape, form, level, state, at);
  if (form != kIntegers && (sampler & kSamplerLinear))
    return inForm(form, as_uint4(sampleLinear(image, sampler, shape, level, state, at)));
  return sampleNearest(image, sampler, shape, form, level, state, at);
}

// OpenCL has no read of halves that takes a level.
SPECIALISED static uint4 sampleLod(uint image, uint sampler, uint shape, uint form, constant ImageView* view,
                                   constant SamplerState* state, float4 at, float lod) {
  if (!(image & kImageHasMipmaps)) return sampleLevel(image, sampler, shape, form, &view->base, state, at);
  if (sampler & kSamplerHasLodRange) {
    lod = lod > state->lodMin ? lod : state->lodMin;
    lod = lod < state->lodMax ? lod : state->lodMax;
  }
  if (samplesAsGpu(image)) return gpuSampleLod(image, sampler, shape, form, view, state, at, lod);
  int lastLevel = view->levelCount - 1;
  lod = clampCoordinate(lod, lastLevel);
  bool blends = form == kFloats && (sampler & kSamplerMipLinear);
  int index = (int)(blends ? lod : __builtin_rintf(lod));
  uint4 fine = sampleLevel(image, sampler, shape, form, view->levels + index, state, at);
  float past = lod - index;
  if (!blends || __weft_all(past == 0.0f)) return fine;
  uint4 coarse = sampleLevel(image, sampler, shape, form, view->levels + clampIndex(index + 1, lastLevel), state, at);
  return as_uint4(addWeighted(image, (1.0f - past) * as_float4(fine), as_float4(coarse), past));
}

static inline float squaredTexels(uint shape, constant ImageLevel* level, float4 gradient) {
  float3 texels = gradient.xyz * (float3)(level->extent[0], level->extent[1], level->extent[2]);
  texels *= texels;
  return texels.x + texels.y + (dimensionsOf(shape) == 3 ? texels.z : 0.0f);
}

// The level at which the longer of the two gradients spans one texel.
SPECIALISED static float lodOf(uint image, uint shape, constant ImageView* view, float4 alongX, float4 alongY) {
  if (!(image & kImageHasMipmaps)) return 0.0f;
  if (samplesAsGpu(image)) return gpuLodOf(shape, &view->base, alongX, alongY);
  float x = squaredTexels(shape, &view->base, alongX);
  float y = squaredTexels(shape, &view->base, alongY);
  return 0.5f * log2(x > y ? x : y);
}

static inline half4 asHalves(uint4 bits) { return as_half4(__builtin_convertvector(bits, ushort4)); }
static inline float asDepth(uint4 bits) { return as_float(bits.x); }

// `as` makes the result from a colour's bits.
#define DEFINE_PLAIN_READ(Image, shape, N, G, access, name, Result, as, form)                                  \
  BUILTIN Result name(access Image image, int##N at) {                                                         \
    return as(readTexel(WORD(image), kSamplerAddressNone, shape, form, &VIEW(image)->base, 0, padded(at)));    \
  }

#define DEFINE_SAMPLER_READS(Image, shape, N, G, name, Result, as, form)                                         \
  BUILTIN Result name(read_only Image image, sampler_t sampler, int##N at) {                                     \
    return as(readTexel(WORD(image), WORD(sampler), shape, form, &VIEW(image)->base, STATE(sampler), padded(at))); \
  }                                                                                                              \
  BUILTIN Result name(read_only Image image, sampler_t sampler, float##N at) {                                   \
    return as(sampleLevel(WORD(image), WORD(sampler), shape, form, &VIEW(image)->base, STATE(sampler), padded(at))); \
  }

#define DEFINE_LEVEL_READS(Image, shape, N, G, access, name, Result, as, form)                                   \
  BUILTIN Result name(access Image image, sampler_t sampler, float##N at, float lod) {                           \
    return as(sampleLod(WORD(image), WORD(sampler), shape, form, VIEW(image), STATE(sampler), padded(at), lod)); \
  }                                                                                                              \
  BUILTIN Result name(access Image image, sampler_t sampler, float##N at, float##G alongX, float##G alongY) {    \
    return name(image, sampler, at, lodOf(WORD(image), shape, VIEW(image), padded(alongX), padded(alongY)));     \
  }

// EACH is a table of image types.
#define DEFINE_PLAIN_READS(EACH, ...) \
  EACH(DEFINE_PLAIN_READ, read_only, __VA_ARGS__) EACH(DEFINE_PLAIN_READ, read_write, __VA_ARGS__)
#define DEFINE_READS(EACH, ...) DEFINE_PLAIN_READS(EACH, __VA_ARGS__) EACH(DEFINE_SAMPLER_READS, __VA_ARGS__)
#define DEFINE_MIPMAP_READS(EACH, ...) \
  EACH(DEFINE_LEVEL_READS, read_only, __VA_ARGS__) EACH(DEFINE_LEVEL_READS, read_write, __VA_ARGS__)
#define DEFINE_COLOR_READS(...) DEFINE_READS(EACH_COLOR_IMAGE, __VA_ARGS__) DEFINE_PLAIN_READS(BUFFER_IMAGE, __VA_ARGS__)
#define DEFINE_ALL_COLOR_READS(...) DEFINE_COLOR_READS(__VA_ARGS__) DEFINE_MIPMAP_READS(EACH_COLOR_IMAGE, __VA_ARGS__)

DEFINE_ALL_COLOR_READS(read_imagef, float4, as_float4, kFloats)
DEFINE_ALL_COLOR_READS(read_imagei, int4, as_int4, kIntegers)
DEFINE_ALL_COLOR_READS(read_imageui, uint4, as_uint4, kIntegers)
DEFINE_COLOR_READS(read_imageh, half4, asHalves, kHalves)
DEFINE_READS(EACH_DEPTH_IMAGE, read_imagef, float, asDepth, kFloats)
DEFINE_MIPMAP_READS(EACH_DEPTH_IMAGE, read_imagef, float, asDepth, kFloats)
