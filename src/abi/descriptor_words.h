// The first word of an image's and of a sampler's descriptor. A launch binds both as constants, so they hold all that
// specialises code and nothing else. The host writes them and the sampler reads them: this is both C++ and OpenCL C.
#pragma once

#ifdef __cplusplus
namespace weft {
#endif

// Where r, g, b or a comes from: a stored channel, or a constant.
enum ChannelSource { kChannel0, kChannel1, kChannel2, kChannel3, kConstantZero, kConstantOne };

enum ChannelEncoding { kUnorm, kSnorm, kUint, kSint, kFloat };

enum ImageWord {
  kImageChannelsShift = 0,     // 3 bits
  kImageEncodingShift = 3,     // 3 bits: a ChannelEncoding
  kImageBitsShift = 6,         // 6 bits: of each channel
  kImageWideGreen = 1 << 12,   // green has one bit more, as in 565
  kImageSwizzleShift = 13,     // 3 bits each: the ChannelSource of r, g, b and a
  kImageCompact = 1 << 25,     // every byte offset within the image fits 31 bits
  kImageSrgb = 1 << 26,        // the first three channels are in the sRGB colour space
  kImageHasMipmaps = 1 << 27,  // it has more than one level
  kImageThin = 1 << 28,        // an axis that can be filtered has a single texel, at some level
  kImageNarrowAlpha = 1 << 29,  // channel 0 has eight bits fewer, as in 10-10-10-2
  kImageGpuFilter = 1 << 30,    // every sampler works as NVIDIA's texture units do
};

// The low bits are OpenCL C's CLK_* bitfield, and zeros above them mean a standard sampler: a literal is a valid word.
enum SamplerWord {
  kSamplerNormalized = 1,
  kSamplerAddressNone = 0,
  kSamplerAddressEdge = 2,
  kSamplerAddressBorder = 4,
  kSamplerAddressRepeat = 6,
  kSamplerAddressMirror = 8,
  kSamplerAddressMask = 0xe,
  kSamplerNearest = 0x10,
  kSamplerLinear = 0x20,
  kSamplerAxisShift = 8,  // y's addressing, XOR x's, lies this far up; z's twice as far
  kSamplerHasBorderColor = 1 << 24,
  kSamplerMipLinear = 1 << 25,
  kSamplerHasLodRange = 1 << 26,
};

#ifdef __cplusplus
}  // namespace weft
#endif
