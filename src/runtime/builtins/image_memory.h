// Where a texel lies in memory.
#pragma once

#include "image_descriptors.h"

static inline bool isWithin(constant ImageLevel* level, uint axis, int index) {
  return (uint)index < (uint)level->size[axis];
}

static inline bool containsTexel(uint shape, constant ImageLevel* level, int4 at) {
  bool inside = isWithin(level, 0, at.x);
  if (axesOf(shape) > 1) inside &= isWithin(level, 1, at.y);
  if (axesOf(shape) > 2) inside &= isWithin(level, 2, at.z);
  return inside;
}

// A base that all work-items share and one signed 32-bit offset: the cheapest gather, and the form in which the
// vectorizer sees that neighbours along x are contiguous.
SPECIALISED static global uchar* texelAddress(uint image, uint shape, constant ImageLevel* level, global uchar* base,
                                              int x, int y, int z) {
  if (axesOf(shape) < 2) y = 0;
  if (axesOf(shape) < 3) z = 0;
  if (image & kImageCompact)
    return base + (z * (int)level->slicePitch + y * (int)level->rowPitch + x * (int)texelBytes(image));
  return base + (z * level->slicePitch + y * level->rowPitch + x * (long)texelBytes(image));
}

// Host memory comes at any alignment.
typedef ushort __attribute__((aligned(1), may_alias)) LooseUshort;
typedef uint __attribute__((aligned(1), may_alias)) LooseUint;
typedef uint2 __attribute__((aligned(1), may_alias)) LooseUint2;
typedef uint4 __attribute__((aligned(1), may_alias)) LooseUint4;
typedef uint8 __attribute__((aligned(1), may_alias)) LooseUint8;
