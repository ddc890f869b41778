// From memory to colours: a texel's words, its channels' codes, their values, then r, g, b and a.
#pragma once

#include "image_memory.h"
#include "image_srgb.h"

// One load, whatever the size: a gather costs the same for each load, not for each byte.
SPECIALISED static uint4 loadTexel(uint image, global const uchar* address) {
  switch (texelBytes(image)) {
    case 1: return padded((uint)*address);
    case 2: return padded((uint)(*(global const LooseUshort*)address));
    case 4: return padded(*(global const LooseUint*)address);
    case 8: return padded(*(global const LooseUint2*)address);
    default: return *(global const LooseUint4*)address;
  }
}

// Two neighbours along x, also in one load: the first in `lo`, the second in `hi`.
SPECIALISED static uint8 loadTexelPair(uint image, global const uchar* address) {
  switch (texelBytes(image)) {
    case 1: {
      uint both = *(global const LooseUshort*)address;
      return (uint8)(padded(both), padded(both >> 8));
    }
    case 2: {
      uint both = *(global const LooseUint*)address;
      return (uint8)(padded(both), padded(both >> 16));
    }
    case 4: {
      uint2 both = *(global const LooseUint2*)address;
      return (uint8)(padded(both.lo), padded(both.hi));
    }
    case 8: {
      uint4 both = *(global const LooseUint4*)address;
      return (uint8)(padded(both.lo), padded(both.hi));
    }
    default: return *(global const LooseUint8*)address;
  }
}

// The texels at x.lo and x.hi. `paired` says that they are neighbours, for all of a vector's work-items.
SPECIALISED static uint8 loadTexels(uint image, uint shape, constant ImageLevel* level, global uchar* base, bool paired,
                                    int2 x, int y, int z) {
  global uchar* first = texelAddress(image, shape, level, base, x.lo, y, z);
  if (paired) return loadTexelPair(image, first);
  return (uint8)(loadTexel(image, first), loadTexel(image, texelAddress(image, shape, level, base, x.hi, y, z)));
}

// Each stored channel's code, extended to 32 bits. Channels that the format lacks hold nothing of use.
SPECIALISED static uint4 unpack(uint image, uint4 words) {
  uint4 positions = channelPositions(image);
  uint4 holders = (uint4)(words.x, words[positions.y / 32], words[positions.z / 32], words[positions.w / 32]);
  if (!isSigned(image)) return holders >> positions % 32 & channelMasks(image);
  uint4 spare = 32 - channelBits(image);
  return as_uint4(as_int4(holders << (spare - positions % 32)) >> as_int4(spare));
}

// The stored channels as linear floats. Normalised codes are not scaled yet, so that a filter scales once.
SPECIALISED static float4 channelValues(uint image, uint4 words) {
  uint4 codes = unpack(image, words);
  if (encodingOf(image) == kFloat) {
    if (baseBits(image) == 32) return as_float4(codes);
    return floatsFromHalves(codes);
  }
  if (encodingOf(image) == kUint) return __builtin_convertvector(codes, float4);
  int4 numbers = as_int4(codes);
  if (encodingOf(image) == kSnorm) numbers = __builtin_elementwise_max(numbers, -as_int4(topCodes(image)));
  float4 values = __builtin_convertvector(numbers, float4);
  return image & kImageSrgb ? linearFromSrgb(values) : values;
}

// Divides by the top code. With the reciprocal split in two, one FMA rounds every code as the division would.
SPECIALISED static float4 normalized(uint image, float4 values) {
  if (!isNormalized(image)) return values;
  if (!__weft_has_fma()) return values / __builtin_convertvector(topCodes(image), float4);
  double4 reciprocal = 1.0 / __builtin_convertvector(topCodes(image), double4);
  float4 high = __builtin_convertvector(reciprocal, float4);
  float4 low = __builtin_convertvector(reciprocal - __builtin_convertvector(high, double4), float4);
  return __builtin_elementwise_fma(values, high, values * low);
}

static inline uint pickChannel(uint source, uint4 channels, uint one) {
  if (source == kConstantZero) return 0;
  return source == kConstantOne ? one : channels[source & 3];
}

// Puts stored channels in RGBA order. It moves bits, so it serves floats and integers alike.
SPECIALISED static uint4 swizzled(uint image, uint4 channels, uint one) {
  return (uint4)(pickChannel(sourceOf(image, 0), channels, one), pickChannel(sourceOf(image, 1), channels, one),
                 pickChannel(sourceOf(image, 2), channels, one), pickChannel(sourceOf(image, 3), channels, one));
}

// Narrows floats to halves if the form has those.
static inline uint4 inForm(uint form, uint4 floats) {
  return form == kHalves ? halvesFromFloats(as_float4(floats)) : floats;
}

SPECIALISED static uint4 decodeTexel(uint image, uint form, uint4 words) {
  if (form == kIntegers) return swizzled(image, unpack(image, words), 1);
  if (form == kHalves && holdsHalves(image)) return swizzled(image, unpack(image, words), as_ushort(1.0h));
  return inForm(form, swizzled(image, as_uint4(normalized(image, channelValues(image, words))), as_uint(1.0f)));
}

static inline uint4 borderColor(constant SamplerState* state) {
  return (uint4)(state->borderColor[0], state->borderColor[1], state->borderColor[2], state->borderColor[3]);
}
