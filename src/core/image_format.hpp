// The one table of image formats. A format is an order row and a type row; host copies, fills and the sampler all
// work from those rows' fields, so a new format is a new row.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "abi/descriptor_words.h"
#include "abi/versions.hpp"

namespace weft {

// Which channel types an order takes.
enum class Pairing : uint8_t { Plain, Packed, PackedWithAlpha, Depth, Srgb };

struct ChannelOrder {
  cl_channel_order id;
  const char* name;
  uint8_t channels;  // stored; channel 0 has the lowest address, or the lowest bits of a packed texel
  std::array<ChannelSource, 4> rgba;
  Pairing pairing = Pairing::Plain;
  Version since = Version::k12;
};

struct ChannelType {
  cl_channel_type id;
  const char* name;
  ChannelEncoding encoding;
  uint8_t bits;
  uint32_t unevenness = 0;  // kImageWideGreen or kImageNarrowAlpha
  Version since = Version::k12;
};

inline constexpr ChannelOrder kChannelOrders[] = {
    {CL_R, "CL_R", 1, {kChannel0, kConstantZero, kConstantZero, kConstantOne}},
    {CL_A, "CL_A", 1, {kConstantZero, kConstantZero, kConstantZero, kChannel0}},
    {CL_RG, "CL_RG", 2, {kChannel0, kChannel1, kConstantZero, kConstantOne}},
    {CL_RA, "CL_RA", 2, {kChannel0, kConstantZero, kConstantZero, kChannel1}},
    {CL_RGB, "CL_RGB", 3, {kChannel2, kChannel1, kChannel0, kConstantOne}, Pairing::Packed},
    {CL_RGBA, "CL_RGBA", 4, {kChannel0, kChannel1, kChannel2, kChannel3}},
    {CL_BGRA, "CL_BGRA", 4, {kChannel2, kChannel1, kChannel0, kChannel3}},
    {CL_ARGB, "CL_ARGB", 4, {kChannel1, kChannel2, kChannel3, kChannel0}},
    {CL_INTENSITY, "CL_INTENSITY", 1, {kChannel0, kChannel0, kChannel0, kChannel0}},
    {CL_LUMINANCE, "CL_LUMINANCE", 1, {kChannel0, kChannel0, kChannel0, kConstantOne}},
    {CL_DEPTH, "CL_DEPTH", 1, {kChannel0, kConstantZero, kConstantZero, kConstantOne}, Pairing::Depth},
    {CL_sRGBA, "CL_sRGBA", 4, {kChannel0, kChannel1, kChannel2, kChannel3}, Pairing::Srgb, Version::k20},
    {CL_sBGRA, "CL_sBGRA", 4, {kChannel2, kChannel1, kChannel0, kChannel3}, Pairing::Srgb, Version::k20},
    {CL_ABGR, "CL_ABGR", 4, {kChannel3, kChannel2, kChannel1, kChannel0}, Pairing::Plain, Version::k20},
    {CL_RGBA, "CL_RGBA", 4, {kChannel3, kChannel2, kChannel1, kChannel0}, Pairing::PackedWithAlpha},
};

inline constexpr ChannelType kChannelTypes[] = {
    {CL_SNORM_INT8, "CL_SNORM_INT8", kSnorm, 8},
    {CL_SNORM_INT16, "CL_SNORM_INT16", kSnorm, 16},
    {CL_UNORM_INT8, "CL_UNORM_INT8", kUnorm, 8},
    {CL_UNORM_INT16, "CL_UNORM_INT16", kUnorm, 16},
    {CL_UNORM_SHORT_565, "CL_UNORM_SHORT_565", kUnorm, 5, kImageWideGreen},
    {CL_UNORM_SHORT_555, "CL_UNORM_SHORT_555", kUnorm, 5},
    {CL_UNORM_INT_101010, "CL_UNORM_INT_101010", kUnorm, 10},
    {CL_SIGNED_INT8, "CL_SIGNED_INT8", kSint, 8},
    {CL_SIGNED_INT16, "CL_SIGNED_INT16", kSint, 16},
    {CL_SIGNED_INT32, "CL_SIGNED_INT32", kSint, 32},
    {CL_UNSIGNED_INT8, "CL_UNSIGNED_INT8", kUint, 8},
    {CL_UNSIGNED_INT16, "CL_UNSIGNED_INT16", kUint, 16},
    {CL_UNSIGNED_INT32, "CL_UNSIGNED_INT32", kUint, 32},
    {CL_HALF_FLOAT, "CL_HALF_FLOAT", kFloat, 16},
    {CL_FLOAT, "CL_FLOAT", kFloat, 32},
    {CL_UNORM_INT_101010_2, "CL_UNORM_INT_101010_2", kUnorm, 10, kImageNarrowAlpha, Version::k21},
};

// The bytes of the largest texel. A smaller one uses the first of them.
using TexelBytes = std::array<std::byte, 16>;

struct ImageFormat {
  ChannelOrder order;
  ChannelType type;

  constexpr cl_image_format id() const { return {order.id, type.id}; }
  constexpr unsigned channelBits(unsigned channel) const {
    if (channel == 0 && type.unevenness == kImageNarrowAlpha) return type.bits - 8;
    return type.bits + (channel == 1 && type.unevenness == kImageWideGreen);
  }
  constexpr size_t texelBytes() const { return (channelBits(0) + (order.channels - 1) * type.bits + 7) / 8; }
  constexpr bool isSrgb() const { return order.pairing == Pairing::Srgb; }
  constexpr bool filterable() const { return type.encoding != kUint && type.encoding != kSint; }

  // The format's part of the ImageWord.
  constexpr uint32_t word() const {
    uint32_t word = order.channels << kImageChannelsShift | type.encoding << kImageEncodingShift |
                    type.bits << kImageBitsShift | type.unevenness | (isSrgb() ? kImageSrgb : 0);
    for (unsigned i = 0; i < 4; ++i) word |= order.rgba[i] << (kImageSwizzleShift + 3 * i);
    return word;
  }

  // Converts a fill colour as write_image would: four floats, ints or uints by the encoding, or one float of depth.
  TexelBytes pack(const void* color) const;
};

// Fails with CL_INVALID_IMAGE_FORMAT_DESCRIPTOR or CL_IMAGE_FORMAT_NOT_SUPPORTED.
ImageFormat parseImageFormat(const cl_image_format* format, cl_mem_object_type imageType);

// Whether an image of the format `view` may be made from one of the format `parent`.
bool mayView(const ImageFormat& view, const ImageFormat& parent);

// Every one of them can be read and written, by one kernel too.
std::vector<cl_image_format> supportedImageFormats(cl_mem_object_type imageType);

}  // namespace weft
