#include "core/image_format.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstring>

#include "core/error.hpp"

namespace weft {
namespace {

// Orders and types that OpenCL defines and the table leaves out.
constexpr cl_channel_order kOtherOrders[] = {CL_Rx,    CL_RGx,   CL_RGBx,  CL_DEPTH_STENCIL, CL_sRGB,
                                             CL_sRGBx, CL_sRGBA, CL_sBGRA, CL_ABGR};
constexpr cl_channel_type kOtherTypes[] = {CL_UNORM_INT24, CL_UNORM_INT_101010_2};

bool goTogether(const ChannelOrder& order, const ChannelType& type) {
  if (order.pairing == Pairing::Depth) return type.id == CL_UNORM_INT16 || type.id == CL_FLOAT;
  return type.packed() == (order.pairing == Pairing::Packed);
}

bool suits(const ChannelOrder& order, cl_mem_object_type imageType) {
  return order.pairing != Pairing::Depth || imageType == CL_MEM_OBJECT_IMAGE2D ||
         imageType == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

template <class Table, class Others>
const auto& findRow(const Table& table, const Others& others, cl_uint id, const char* what) {
  for (const auto& row : table)
    if (row.id == id) return row;
  if (std::ranges::count(others, id) != 0)
    fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "Weft has no images of ", what, ' ', Hex{id},
         "; clGetSupportedImageFormats lists its formats");
  fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, Hex{id}, " is not a ", what);
}

// Rounds as a kernel does, whatever the calling thread's floating-point mode.
int32_t quantize(float value, float lowest, float highest) {
#pragma STDC FENV_ACCESS ON
  std::fenv_t callersMode;
  std::feholdexcept(&callersMode);
  std::fesetround(FE_TONEAREST);
  const float scaled = std::isnan(value) ? 0 : std::clamp(value * highest, lowest, highest);
  const auto code = static_cast<int32_t>(std::rint(scaled));
  std::fesetenv(&callersMode);
  return code;
}

// From the bits of a colour's component to a channel's code. Bits above the channel's are left over.
uint32_t encode(ChannelEncoding encoding, unsigned bits, uint32_t component) {
  const auto real = std::bit_cast<float>(component);
  const uint32_t top = UINT32_MAX >> (32 - bits);
  const auto signedTop = static_cast<int32_t>(top >> 1);
  switch (encoding) {
    case kUnorm: return quantize(real, 0, top);
    case kSnorm: return quantize(real, -signedTop - 1, signedTop);
    case kUint: return std::min(component, top);
    case kSint: return std::clamp(static_cast<int32_t>(component), -signedTop - 1, signedTop);
    case kFloat: break;
  }
  return bits == 16 ? cl_half_from_float(real, CL_HALF_RTE) : component;
}

}  // namespace

TexelBytes ImageFormat::pack(const void* color) const {
  std::array<uint32_t, 4> components{};
  std::memcpy(components.data(), color, order.pairing == Pairing::Depth ? sizeof(float) : sizeof components);

  std::array<uint32_t, 4> words{};
  unsigned position = 0;
  for (unsigned channel = 0; channel < order.channels; ++channel) {
    const auto component = std::ranges::find(order.rgba, static_cast<ChannelSource>(channel)) - order.rgba.begin();
    const unsigned bits = channelBits(channel);
    const uint32_t code = encode(type.encoding, bits, components[component]) & (UINT32_MAX >> (32 - bits));
    words[position / 32] |= code << position % 32;
    position += bits;
  }
  return std::bit_cast<TexelBytes>(words);
}

ImageFormat parseImageFormat(const cl_image_format* format, cl_mem_object_type imageType) {
  if (!format) fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is null");
  const ChannelOrder& order = findRow(kChannelOrders, kOtherOrders, format->image_channel_order, "channel order");
  const ChannelType& type = findRow(kChannelTypes, kOtherTypes, format->image_channel_data_type, "channel type");
  if (!goTogether(order, type))
    fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, order.name, " does not go with ", type.name,
         ": CL_RGB alone takes the packed types and no others, and CL_DEPTH takes CL_UNORM_INT16 or CL_FLOAT");
  if (!suits(order, imageType)) fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "only 2D images and 2D arrays can be CL_DEPTH");
  return {order, type};
}

std::vector<cl_image_format> supportedImageFormats(cl_mem_object_type imageType) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders)
    for (const ChannelType& type : kChannelTypes)
      if (goTogether(order, type) && suits(order, imageType)) formats.push_back({order.id, type.id});
  return formats;
}

}  // namespace weft
