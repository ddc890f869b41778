// What an image or sampler handle points to, and what the first word of each says.
//
// Throughout the sampler, `image`, `sampler`, `shape` and `form` are constants by the time a kernel is compiled: a
// branch on them costs nothing. Anything that depends on a coordinate is a select, or a branch on __weft_all.
#pragma once

#include "abi/descriptor_words.h"
#include "overloads.h"

// The layouts of abi/image_view.hpp and abi/sampler_state.hpp.
typedef struct {
  global uchar* data;
  long rowPitch;
  long slicePitch;
  int size[3];
  float extent[3];
  float last[3];
  float lastPair[3];
} ImageLevel;

typedef struct {
  uint word;
  int channelOrder;
  int channelType;
  int levelCount;
  constant ImageLevel* levels;
  ImageLevel base;
} ImageView;

typedef struct {
  uint word;
  float lodMin;
  float lodMax;
  uint borderColor[4];
} SamplerState;

_Static_assert(sizeof(ImageLevel) == 72 && sizeof(ImageView) == 96 && sizeof(SamplerState) == 28, "see the host's");

// A shape is the number of axes that are filtered, plus kLayered if one more axis counts layers.
enum { kLayered = 4 };
static inline uint dimensionsOf(uint shape) { return shape & 3; }
static inline uint axesOf(uint shape) { return dimensionsOf(shape) + shape / kLayered; }

// A colour travels as the bits of four components, in the form that the built-in takes or gives. A half has the low 16.
enum { kIntegers, kFloats, kHalves };

// M(type, shape, components of a coordinate, components of a gradient, extra arguments...)
#define EACH_COLOR_IMAGE(M, ...)                      \
  M(image1d_t, 1, , , __VA_ARGS__)                    \
  M(image1d_array_t, 1 | kLayered, 2, , __VA_ARGS__)  \
  M(image2d_t, 2, 2, 2, __VA_ARGS__)                  \
  M(image2d_array_t, 2 | kLayered, 4, 2, __VA_ARGS__) \
  M(image3d_t, 3, 4, 4, __VA_ARGS__)
#define EACH_DEPTH_IMAGE(M, ...)           \
  M(image2d_depth_t, 2, 2, 2, __VA_ARGS__) \
  M(image2d_array_depth_t, 2 | kLayered, 4, 2, __VA_ARGS__)
#define BUFFER_IMAGE(M, ...) M(image1d_buffer_t, 1, , , __VA_ARGS__)
#define EACH_IMAGE(M, ...) \
  EACH_COLOR_IMAGE(M, __VA_ARGS__) EACH_DEPTH_IMAGE(M, __VA_ARGS__) BUFFER_IMAGE(M, __VA_ARGS__)

// The compiler makes every handle a pointer to its descriptor, and replaces these calls by their argument.
#define DECLARE_DESCRIPTOR(Image, shape, N, G, access) \
  __attribute__((overloadable, const)) constant void* __weft_descriptor(access Image image);
EACH_IMAGE(DECLARE_DESCRIPTOR, read_only)
EACH_IMAGE(DECLARE_DESCRIPTOR, write_only)
EACH_IMAGE(DECLARE_DESCRIPTOR, read_write)
__attribute__((overloadable, const)) constant void* __weft_descriptor(sampler_t sampler);

#define VIEW(handle) ((constant ImageView*)__weft_descriptor(handle))
#define STATE(handle) ((constant SamplerState*)__weft_descriptor(handle))
#define WORD(handle) __weft_bound_word(__weft_descriptor(handle))

// Coordinates and colours of any length, as four components.
#define DEFINE_PADDED(T)                                 \
  HELPER T##4 padded(T v) { return (T##4)(v, 0, 0, 0); } \
  HELPER T##4 padded(T##2 v) { return (T##4)(v, 0, 0); } \
  HELPER T##4 padded(T##4 v) { return v; }
DEFINE_PADDED(int)
DEFINE_PADDED(uint)
DEFINE_PADDED(float)

static inline float4 floatsFromHalves(uint4 bits) {
  ushort4 halves = __builtin_convertvector(bits, ushort4);
  return vload_half4(0, (const half*)&halves);
}

static inline uint4 halvesFromFloats(float4 values) {
  ushort4 halves;
  vstore_half4_rte(values, 0, (half*)&halves);
  return __builtin_convertvector(halves, uint4);
}

static inline uint channelCount(uint image) { return image >> kImageChannelsShift & 7; }
static inline uint encodingOf(uint image) { return image >> kImageEncodingShift & 7; }
static inline uint baseBits(uint image) { return image >> kImageBitsShift & 63; }
static inline uint alphaShortfall(uint image) { return image & kImageNarrowAlpha ? 8 : 0; }
static inline uint texelBytes(uint image) {
  return (channelCount(image) * baseBits(image) - alphaShortfall(image) + 7) / 8;
}
static inline bool holdsHalves(uint image) { return encodingOf(image) == kFloat && baseBits(image) == 16; }
static inline bool isSigned(uint image) { return encodingOf(image) == kSnorm || encodingOf(image) == kSint; }
static inline bool isNormalized(uint image) { return encodingOf(image) == kUnorm || encodingOf(image) == kSnorm; }
static inline uint sourceOf(uint image, uint component) { return image >> (kImageSwizzleShift + 3 * component) & 7; }

// For each stored channel: its width, its first bit within the texel, a mask of its width and its highest code.
static inline uint4 channelBits(uint image) {
  return baseBits(image) + (uint4)(-alphaShortfall(image), !!(image & kImageWideGreen), 0, 0);
}
static inline uint4 channelPositions(uint image) {
  return baseBits(image) * (uint4)(0, 1, 2, 3) + (uint4)(0, 0, !!(image & kImageWideGreen), 0) -
         alphaShortfall(image) * (uint4)(0, 1, 1, 1);
}
static inline uint4 channelMasks(uint image) { return (uint4)UINT_MAX >> (32 - channelBits(image)); }
static inline uint4 topCodes(uint image) { return channelMasks(image) >> (uint)isSigned(image); }
