// From a coordinate to texel indices, one axis at a time. Whatever the coordinate, every index lies within the axis.
#pragma once

#include "image_memory.h"

static inline uint addressingOf(uint sampler, uint axis) {
  uint mode = (axis == 0 ? sampler : sampler ^ sampler >> axis * kSamplerAxisShift) & kSamplerAddressMask;
  bool repeats = mode == kSamplerAddressRepeat || mode == kSamplerAddressMirror;
  return repeats && !(sampler & kSamplerNormalized) ? kSamplerAddressEdge : mode;
}

static inline int clampIndex(int index, int last) {
  return __builtin_elementwise_min(__builtin_elementwise_max(index, 0), last);
}

// Clamps to [0, last]. Non-negative floats are ordered as their bits are, and comparing bits sends a NaN to one end
// even in a kernel that was built on the promise that there is none.
static inline float clampCoordinate(float u, float last) { return as_float(clampIndex(as_int(u), as_int(last))); }

// The same for a coordinate that is not negative.
static inline float limitCoordinate(float u, float last) {
  return as_float(__builtin_elementwise_min(as_int(u), as_int(last)));
}

// A coordinate in texels. The repeating modes bring it into [0, extent].
static inline float unnormalized(uint sampler, constant ImageLevel* level, uint axis, float s) {
  if (!(sampler & kSamplerNormalized)) return s;
  uint mode = addressingOf(sampler, axis);
  if (mode == kSamplerAddressRepeat) s -= __builtin_floorf(s);
  if (mode == kSamplerAddressMirror) s = __builtin_fabsf(s - 2.0f * __builtin_rintf(0.5f * s));
  return s * level->extent[axis];
}

static inline int layerIndex(constant ImageLevel* level, uint axis, float s) {
  return (int)clampCoordinate(__builtin_rintf(s), level->last[axis]);
}

typedef struct {
  int index;
  bool border;  // the texel at `index` only stands in for the border colour
} Nearest;

static inline Nearest nearestToIndex(uint sampler, uint shape, constant ImageLevel* level, uint axis, int index) {
  bool hasBorder = axis < dimensionsOf(shape) && addressingOf(sampler, axis) == kSamplerAddressBorder;
  return (Nearest){clampIndex(index, level->size[axis] - 1), hasBorder & !isWithin(level, axis, index)};
}

static inline Nearest nearestTo(uint sampler, uint shape, constant ImageLevel* level, uint axis, float s) {
  if (axis >= dimensionsOf(shape)) return (Nearest){layerIndex(level, axis, s), false};
  uint mode = addressingOf(sampler, axis);
  float u = unnormalized(sampler, level, axis, s);
  float extent = level->extent[axis];
  if (mode == kSamplerAddressRepeat) u = u < extent ? u : 0.0f;
  bool border = (mode == kSamplerAddressBorder) & !((u >= 0.0f) & (u < extent));
  return (Nearest){(int)clampCoordinate(u, level->last[axis]), border};
}

// The two texels that a linear filter blends along one axis. What their weights lack of 1 belongs to the border.
typedef struct {
  int first;
  int second;
  float firstWeight;
  float secondWeight;
} Taps;

// Whether `second` is always `first + 1`.
static inline bool tapsAreAdjacent(uint image, uint sampler, uint axis) {
  return !(image & kImageThin) && addressingOf(sampler, axis) != kSamplerAddressRepeat;
}

static inline Taps repeatingTaps(constant ImageLevel* level, uint axis, float t) {
  float below = __builtin_floorf(t);
  int size = level->size[axis];
  int above = (int)clampCoordinate(below + 1.0f, level->extent[axis]);
  return (Taps){(above == 0 ? size : above) - 1, above == size ? 0 : above, 1.0f - (t - below), t - below};
}

static inline float positivePart(float x) { return x > 0.0f ? x : 0.0f; }

// Near an edge the pair stays whole and inside the image, and the weights make up for it: each texel's weight falls
// from 1 at its centre to 0 one texel away. So edges and borders need no path of their own, and no separate loads.
static inline Taps tapsAround(uint image, uint sampler, constant ImageLevel* level, uint axis, float s) {
  uint mode = addressingOf(sampler, axis);
  float t = unnormalized(sampler, level, axis, s) - 0.5f;  // now texel centres are whole numbers
  if (mode == kSamplerAddressRepeat) return repeatingTaps(level, axis, t);

  if (mode != kSamplerAddressBorder) t = clampCoordinate(t, level->last[axis]);
  float inPair = mode == kSamplerAddressBorder ? clampCoordinate(t, level->lastPair[axis])
                                               : limitCoordinate(t, level->lastPair[axis]);
  // The loads wait for the index, so it does not go through the rounding that the weights need.
  int first = (int)inPair;
  float past = t - __builtin_floorf(inPair);
  Taps taps = {first, first + 1, 1.0f - past, past};
  if (mode == kSamplerAddressBorder) {
    taps.firstWeight = positivePart(1.0f - __builtin_fabsf(past));
    taps.secondWeight = positivePart(past < 2.0f - past ? past : 2.0f - past);
  }
  if ((image & kImageThin) && level->size[axis] == 1) {
    taps.second = 0;
    taps.secondWeight = 0.0f;
  }
  return taps;
}
