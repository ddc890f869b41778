// Where NVIDIA's texture units read. They work in fixed point: a position counts 256ths of a texel.
#pragma once

#include "image_address.h"

enum { kFractionBits = 8, kWhole = 1 << kFractionBits };

// A normalised coordinate is rounded down to 21 fraction bits before it is scaled, or to 22 in a large image.
enum { kFineBits = 22, kLargestCoarseSide = 8192, kLargestCoarseDepth = 2048 };

static inline bool hasFineCoordinates(uint shape, constant ImageLevel* level, uint axis) {
  bool deep = dimensionsOf(shape) == 3 && level->size[2] > kLargestCoarseDepth;
  return deep | ((axis < 2) & (__builtin_elementwise_max(level->size[0], level->size[1]) > kLargestCoarseSide));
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

// From the image's edge: rounded half up for a linear filter, and down for the nearest texel.
static inline int fromEdge(uint sampler, uint shape, constant ImageLevel* level, uint axis, float s, bool linear) {
  uint mode = addressingOf(sampler, axis);
  if (!(sampler & kSamplerNormalized)) {
    float extent = level->extent[axis];
    int halves = mode == kSamplerAddressBorder ? fixedPoint(flushed(s), -1.0f, extent + 1.0f, 2 * kWhole)
                                               : fixedPoint(s, 0.0f, extent, 2 * kWhole);
    return (halves + linear) >> 1;
  }
  // The product with the size needs more than 32 bits, so the bits that are rounded off are multiplied apart.
  const int spare = kFineBits - kFractionBits;
  int fixed = fixedNormalized(mode, s);
  int low = fixed & ((1 << spare) - (hasFineCoordinates(shape, level, axis) ? 1 : 2));
  return (fixed >> spare) * level->size[axis] + ((low * level->size[axis] + (linear << (spare - 1))) >> spare);
}

// From the first texel's centre. Without a linear filter, and along an axis of layers, it is some texel's centre.
SPECIALISED static int gpuPosition(uint sampler, uint shape, constant ImageLevel* level, uint axis, float s) {
  if (axis >= axesOf(shape)) return 0;
  if (axis >= dimensionsOf(shape)) return layerIndex(level, axis, positivePart(s)) * kWhole;
  bool linear = sampler & kSamplerLinear;
  int position = fromEdge(sampler, shape, level, axis, s, linear);
  position = linear ? position - kWhole / 2 : position & -kWhole;
  uint mode = addressingOf(sampler, axis);
  bool clamps = mode == kSamplerAddressEdge || mode == kSamplerAddressNone;
  return clamps ? clampIndex(position, (level->size[axis] - 1) * kWhole) : position;
}

static inline int3 gpuPositions(uint sampler, uint shape, constant ImageLevel* level, float4 at) {
  return (int3)(gpuPosition(sampler, shape, level, 0, at.x), gpuPosition(sampler, shape, level, 1, at.y),
                gpuPosition(sampler, shape, level, 2, at.z));
}

// The texel that an index stands for. In the repeating modes the index is at most one texel outside the first period.
static inline Nearest gpuTap(uint sampler, uint shape, constant ImageLevel* level, uint axis, int index) {
  uint mode = axis < dimensionsOf(shape) ? addressingOf(sampler, axis) : kSamplerAddressEdge;
  int size = level->size[axis];
  if (mode == kSamplerAddressRepeat) index = index < 0 ? size - 1 : index == size ? 0 : index;
  if (mode == kSamplerAddressMirror) index = __builtin_elementwise_min(index, 2 * size - 1 - index);
  return nearestToIndex(sampler, shape, level, axis, index);
}

// The card's estimate of a vector's length.
static inline float roughLength(float3 v) {
  v = __builtin_elementwise_abs(v);
  float larger = fmax(v.x, v.y), smaller = fmin(v.x, v.y);
  return fmax(larger, v.z) + 11.0f / 32 * fmax(smaller, fmin(larger, v.z)) + 0.25f * fmin(smaller, v.z);
}

// The level of detail comes from the longest of the two gradients and their two diagonals, cut to 8 fraction bits. The
// card takes the logarithm from a table, which this meets to within a 256th.
SPECIALISED static float gpuLodOf(uint shape, constant ImageLevel* level, float4 alongX, float4 alongY) {
  float3 extent = (float3)(level->extent[0], level->extent[1], level->extent[2]);
  float3 x = alongX.xyz * extent, y = alongY.xyz * extent;
  if (dimensionsOf(shape) < 3) x.z = y.z = 0.0f;
  float diagonal = 11.0f / 16 * fmax(roughLength(x + y), roughLength(x - y));
  float longest = fmax(fmax(roughLength(x), roughLength(y)), diagonal);
  const uint step = 1 << (FLT_MANT_DIG - 1 - kFractionBits);
  return log2(as_float((as_uint(longest) & -step) | step / 2)) + 0.5f / kWhole;
}
