// From a colour's components to a texel's words.
#pragma once

#include "image_descriptors.h"

// The first of r, g, b and a that reads a stored channel is the one that is written to it.
static inline uint componentFor(uint image, uint channel, uint4 color) {
  if (sourceOf(image, 0) == channel) return color.x;
  if (sourceOf(image, 1) == channel) return color.y;
  return sourceOf(image, 2) == channel ? color.z : color.w;
}

static inline uint4 inStoredOrder(uint image, uint4 color) {
  return (uint4)(componentFor(image, 0, color), componentFor(image, 1, color), componentFor(image, 2, color),
                 componentFor(image, 3, color));
}

// A texel's words.
SPECIALISED static uint4 packed(uint image, uint4 codes) {
  uint4 stored = (uint4)(0, 1, 2, 3) < channelCount(image) ? channelMasks(image) : 0;
  uint4 fields = (codes & stored) << channelPositions(image) % 32;
  if (baseBits(image) == 32) return fields;
  if (baseBits(image) == 16) return padded(fields.even | fields.odd);
  return padded(fields.x | fields.y | fields.z | fields.w);
}
