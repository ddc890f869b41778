// write_image*.
#include "image_memory.h"
#include "image_pack.h"
#include "image_srgb.h"

// Saturates, with NaN as 0, and rounds to even. Bits above a channel's are left over.
static inline uint4 quantized(uint image, float4 values) {
  float4 top = __builtin_convertvector(topCodes(image), float4);
  float4 bottom = isSigned(image) ? -top - 1.0f : 0.0f;
  float4 scaled = values * top;
  if (isSigned(image)) scaled = scaled == scaled ? scaled : 0.0f;
  scaled = scaled > bottom ? scaled : bottom;
  scaled = scaled < top ? scaled : top;
  // Floats this large are whole numbers, so the sum is rounded and its low bits are the code in two's complement.
  return as_uint4(scaled + 0x1.8p23f);
}

static inline uint4 saturated(uint image, uint4 values) {
  if (!isSigned(image)) return __builtin_elementwise_min(values, topCodes(image));
  int4 top = as_int4(topCodes(image));
  return as_uint4(__builtin_elementwise_min(__builtin_elementwise_max(as_int4(values), ~top), top));
}

SPECIALISED static uint4 channelCodes(uint image, uint form, uint4 color) {
  uint4 values = inStoredOrder(image, color);
  if (form == kIntegers) return saturated(image, values);
  if (form == kHalves && holdsHalves(image)) return values;
  float4 reals = form == kHalves ? floatsFromHalves(values) : as_float4(values);
  if (image & kImageSrgb) reals = srgbFromLinear(reals);
  if (encodingOf(image) != kFloat) return quantized(image, reals);
  return baseBits(image) == 32 ? as_uint4(reals) : halvesFromFloats(reals);
}

SPECIALISED static void storeTexel(uint image, global uchar* address, uint4 words) {
  switch (texelBytes(image)) {
    case 1: *address = words.x; break;
    case 2: *(global LooseUshort*)address = words.x; break;
    case 4: *(global LooseUint*)address = words.x; break;
    case 8: *(global LooseUint2*)address = words.xy; break;
    default: *(global LooseUint4*)address = words;
  }
}

// A write outside the image is dropped.
SPECIALISED static void writeTexel(uint image, uint shape, uint form, constant ImageLevel* level, int4 at,
                                   uint4 color) {
  uint4 words = packed(image, channelCodes(image, form, color));
  if (containsTexel(shape, level, at))
    storeTexel(image, texelAddress(image, shape, level, level->data, at.x, at.y, at.z), words);
}

#define DEFINE_BITS_OF(Color) \
  HELPER uint4 bitsOf(Color color) { return as_uint4(padded(color)); }
DEFINE_BITS_OF(float)
DEFINE_BITS_OF(float4)
DEFINE_BITS_OF(int4)
DEFINE_BITS_OF(uint4)
HELPER uint4 bitsOf(half4 color) { return __builtin_convertvector(as_ushort4(color), uint4); }

#define DEFINE_PLAIN_WRITE(Image, shape, N, G, access, name, Color, form)                \
  BUILTIN void name(access Image image, int##N at, Color color) {                        \
    writeTexel(WORD(image), shape, form, &VIEW(image)->base, padded(at), bitsOf(color)); \
  }

#define DEFINE_WRITES(Image, shape, N, G, access, name, Color, form)                              \
  DEFINE_PLAIN_WRITE(Image, shape, N, G, access, name, Color, form)                               \
  BUILTIN void name(access Image image, int##N at, int lod, Color color) {                        \
    if ((uint)lod < (uint)VIEW(image)->levelCount)                                                \
      writeTexel(WORD(image), shape, form, VIEW(image)->levels + lod, padded(at), bitsOf(color)); \
  }

#define DEFINE_COLOR_WRITES(...) EACH_COLOR_IMAGE(DEFINE_WRITES, __VA_ARGS__) BUFFER_IMAGE(DEFINE_PLAIN_WRITE, __VA_ARGS__)

#define DEFINE_ALL_WRITES(access)                                            \
  DEFINE_COLOR_WRITES(access, write_imagef, float4, kFloats)                 \
  DEFINE_COLOR_WRITES(access, write_imagei, int4, kIntegers)                 \
  DEFINE_COLOR_WRITES(access, write_imageui, uint4, kIntegers)               \
  EACH_DEPTH_IMAGE(DEFINE_WRITES, access, write_imagef, float, kFloats)      \
  EACH_COLOR_IMAGE(DEFINE_PLAIN_WRITE, access, write_imageh, half4, kHalves) \
  BUFFER_IMAGE(DEFINE_PLAIN_WRITE, access, write_imageh, half4, kHalves)

DEFINE_ALL_WRITES(write_only)
DEFINE_ALL_WRITES(read_write)
