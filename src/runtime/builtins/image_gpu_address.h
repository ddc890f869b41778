// Where NVIDIA's texture units read. They work in fixed point: a position counts 256ths of a texel.
#pragma once

#include "image_address.h"

enum { kFractionBits = 8, kWhole = 1 << kFractionBits };

// A normalised coordinate is rounded down to 21 fraction bits before it is scaled, or x and y to 22 in a large level.
enum { kFineBits = 22, kLargestCoarseSide = 8192 };

static inline bool hasFineCoordinates(constant ImageLevel* level, uint axis) {
  return axis < 2 && __builtin_elementwise_max(level->size[0], level->size[1]) > kLargestCoarseSide;
}

// NaN and subnormal coordinates count as 0.
static inline float flushed(float s) { return __builtin_fabsf(s) >= FLT_MIN ? s : 0.0f; }

// Rounds down s * scale, for an s that is first brought within [low, high].
static inline int fixedPoint(float s, float low, float high, float scale) {
  s = s > low ? s : low;
  s = s < high ? s : high;
  return (int)(low == 0.0f ? s * scale : __builtin_floorf(s * scale));
}

// In kFineBits of fraction. Mirroring has a period of 2, and is undone texel by texel in gpuTap.
static inline int fixedNormalized(uint mode, float s) {
  if (mode == kSamplerAddressBorder) return fixedPoint(flushed(s), -1.0f, 2.0f, 1 << kFineBits);
  if (mode != kSamplerAddressRepeat && mode != kSamplerAddressMirror) return fixedPoint(s, 0.0f, 1.0f, 1 << kFineBits);
  int period = mode == kSamplerAddressRepeat ? 1 : 2;
  float rest = flushed(s - period * __builtin_truncf(s / period));  // exact, which it would not be with floor
  return (int)__builtin_floorf(rest * (1 << kFineBits)) & ((period << kFineBits) - 1);
}

// Rounded half up and counted from the first texel's centre for a linear filter, or else rounded down and counted from
// the edge.
SPECIALISED static int inTexels(uint sampler, constant ImageLevel* level, uint axis, float s) {
  uint mode = addressingOf(sampler, axis);
  int offset = sampler & kSamplerLinear ? 1 - kWhole : 0;  // in 512ths of a texel
  if (!(sampler & kSamplerNormalized)) {
    float extent = level->extent[axis];
    if (mode != kSamplerAddressBorder) return (fixedPoint(s, 0.0f, extent, 2 * kWhole) + offset) >> 1;
    s = sampler & kSamplerLinear ? (s == s ? s : 0.0f) : flushed(s);  // rounding takes a subnormal to 0 anyway
    return (fixedPoint(s, -1.0f, extent + 1.0f, 2 * kWhole) + offset) >> 1;
  }
  // The product with the size needs more than 32 bits, so the bits that are rounded off are multiplied apart.
  const int spare = kFineBits - kFractionBits;
  int fixed = fixedNormalized(mode, s);
  int low = fixed & ((1 << spare) - (hasFineCoordinates(level, axis) ? 1 : 2));
  return (fixed >> spare) * level->size[axis] + ((low * level->size[axis] + offset * (1 << spare) / 2) >> spare);
}

static inline bool clampsToEdge(uint sampler, uint axis) {
  return addressingOf(sampler, axis) == kSamplerAddressEdge || addressingOf(sampler, axis) == kSamplerAddressNone;
}

// From the first texel's centre. Without a linear filter, and along an axis of layers, it is some texel's centre.
SPECIALISED static int gpuPosition(uint sampler, uint shape, constant ImageLevel* level, uint axis, float s) {
  if (axis >= axesOf(shape)) return 0;
  if (axis >= dimensionsOf(shape)) return layerIndex(level, axis, positivePart(s)) * kWhole;
  int position = inTexels(sampler, level, axis, s);
  if (!(sampler & kSamplerLinear)) position &= -kWhole;
  return clampsToEdge(sampler, axis) ? clampIndex(position, (level->size[axis] - 1) * kWhole) : position;
}

static inline int3 gpuPositions(uint sampler, uint shape, constant ImageLevel* level, float4 at) {
  return (int3)(gpuPosition(sampler, shape, level, 0, at.x), gpuPosition(sampler, shape, level, 1, at.y),
                gpuPosition(sampler, shape, level, 2, at.z));
}

// The texel that an index stands for. In the repeating modes the index is at most one texel outside the first period.
static inline Nearest gpuTap(uint sampler, uint shape, constant ImageLevel* level, uint axis, int index) {
  if (axis >= dimensionsOf(shape)) return (Nearest){index, false};
  uint mode = addressingOf(sampler, axis);
  int size = level->size[axis];
  if (mode == kSamplerAddressRepeat)
    return (Nearest){__builtin_elementwise_min((uint)(index == size ? 0 : index), (uint)size - 1), false};
  if (mode == kSamplerAddressMirror) index = __builtin_elementwise_min(index, 2 * size - 1 - index);
  return nearestToIndex(sampler, shape, level, axis, index);
}

// Coordinates in texels lose nothing that could change the nearest one.
static inline Nearest gpuNearest(uint sampler, uint shape, constant ImageLevel* level, uint axis, float s) {
  if (axis >= dimensionsOf(shape) || !(sampler & kSamplerNormalized))
    return nearestTo(sampler, shape, level, axis, flushed(s));
  return gpuTap(sampler, shape, level, axis, inTexels(sampler, level, axis, s) >> kFractionBits);
}

// The two texels that the filter blends along one axis. Where it can, the sampler loads two neighbours inside the
// image, as the exact filter does, and near an edge it picks the wanted ones from those.
typedef struct {
  int2 loaded;
  int2 picks;    // for each wanted texel, -1 if it is the second of those loaded and 0 if it is the first
  int2 outside;  // for each wanted texel, -1 if the border takes its place
  int fraction;
  bool adjacent;  // a constant: the loaded texels are neighbours
  bool asWanted;  // there is nothing to pick or replace
} GpuTaps;

// Along an axis that is not blended, only the first texel counts.
static inline GpuTaps gpuTaps(uint image, uint sampler, uint shape, uint blended, constant ImageLevel* level, uint axis,
                              int position) {
  int index = position >> kFractionBits;
  Nearest first = gpuTap(sampler, shape, level, axis, index);
  Nearest second = axis < blended ? gpuTap(sampler, shape, level, axis, index + 1) : first;
  GpuTaps taps = {(int2)(first.index, second.index), (int2)(0, -1), -(int2)(first.border, second.border),
                  position & (kWhole - 1), axis < blended && tapsAreAdjacent(image, sampler, axis)};
  taps.asWanted = !(first.border | second.border);
  if (!taps.adjacent) return taps;

  int lastPair = level->size[axis] - 2;
  int start;
  if (clampsToEdge(sampler, axis)) {
    // The last texel is the second of the last pair, with all of the weight.
    start = __builtin_elementwise_min(index, lastPair);
    taps.fraction = position - start * kWhole;
  } else if (addressingOf(sampler, axis) == kSamplerAddressBorder) {
    start = clampIndex(index, lastPair);
    taps.picks = (int2)(index, index + 1) > start;
    taps.asWanted = start == index;
  } else {
    start = __builtin_elementwise_min(__builtin_elementwise_min(first.index, second.index), lastPair);
    taps.picks = taps.loaded > start;
    taps.asWanted = start == index;
  }
  taps.loaded = (int2)(start, start + 1);
  return taps;
}

// The card's estimate of a vector's length.
static inline float roughLength(float3 v) {
  v = __builtin_elementwise_abs(v);
  float larger = fmax(v.x, v.y), smaller = fmin(v.x, v.y);
  return fmax(larger, v.z) + 11.0f / 32 * fmax(smaller, fmin(larger, v.z)) + 0.25f * fmin(smaller, v.z);
}

// The level of detail comes from the longest of the two gradients and their two diagonals, cut to 8 fraction bits. The
// card takes the logarithm from a table, which this meets to within two 256ths.
SPECIALISED static float gpuLodOf(uint shape, constant ImageLevel* level, float4 alongX, float4 alongY) {
  float3 extent = (float3)(level->extent[0], level->extent[1], level->extent[2]);
  float3 x = alongX.xyz * extent, y = alongY.xyz * extent;
  if (dimensionsOf(shape) < 3) x.z = y.z = 0.0f;
  float diagonal = 11.0f / 16 * fmax(roughLength(x + y), roughLength(x - y));
  float longest = fmax(fmax(roughLength(x), roughLength(y)), diagonal);
  const uint step = 1 << (FLT_MANT_DIG - 1 - kFractionBits);
  return log2(as_float((as_uint(longest) & -step) | step / 2)) + 0.5f / kWhole;
}
