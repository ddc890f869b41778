#include "core/image_format.hpp"

#include <CL/cl_gl.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/settings.hpp"
#include "core/texel_codec.hpp"
#include "support/target/float_mode.hpp"

namespace weft {
namespace {

// Orders and types that OpenCL defines and the table leaves out.
constexpr cl_channel_order kOtherOrders[] = {CL_Rx, CL_RGx, CL_RGBx, CL_DEPTH_STENCIL, CL_sRGB, CL_sRGBx};
constexpr cl_channel_type kOtherTypes[] = {CL_UNORM_INT24};

// The order of a view, and that of the image that it is made from.
constexpr std::pair<cl_channel_order, cl_channel_order> kViewOrders[] = {
    {CL_sRGBA, CL_RGBA}, {CL_RGBA, CL_sRGBA}, {CL_sBGRA, CL_BGRA}, {CL_BGRA, CL_sBGRA}, {CL_DEPTH, CL_R}};

bool goTogether(const ChannelOrder& order, const ChannelType& type) {
  if (order.pairing == Pairing::Depth) return type.id == CL_UNORM_INT16 || type.id == CL_FLOAT;
  if (order.pairing == Pairing::Srgb) return type.id == CL_UNORM_INT8;
  if (type.unevenness == kImageNarrowAlpha) return order.pairing == Pairing::PackedWithAlpha;
  return order.pairing == (type.bits % 8 != 0 ? Pairing::Packed : Pairing::Plain);
}

bool suits(const ChannelOrder& order, cl_mem_object_type imageType) {
  return order.pairing != Pairing::Depth || imageType == CL_MEM_OBJECT_IMAGE2D ||
         imageType == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

template <class Table, class Others>
const auto& findRow(const Table& table, const Others& others, cl_uint id, const char* what) {
  for (const auto& row : table) {
    if (row.id != id) continue;
    if (row.since > settings().version)
      fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, row.name, " needs OpenCL 3.0, which WEFT_OPENCL=1.2 turns off");
    return row;
  }
  if (std::ranges::count(others, id) != 0)
    fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "Weft has no images of ", what, ' ', Hex{id},
         "; clGetSupportedImageFormats lists its formats");
  fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, Hex{id}, " is not a ", what);
}

}  // namespace

// Rounds as a kernel does, whatever the calling thread's floating-point mode.
TexelBytes ImageFormat::pack(const void* color) const {
  const DefaultFloatMode mode;
  return packTexel(*this, color);
}

ImageFormat parseImageFormat(const cl_image_format* format, cl_mem_object_type imageType) {
  if (!format) fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is null");
  const ChannelOrder& named = findRow(kChannelOrders, kOtherOrders, format->image_channel_order, "channel order");
  const ChannelType& type = findRow(kChannelTypes, kOtherTypes, format->image_channel_data_type, "channel type");
  // An order has a row for each way in which its channels lie in memory.
  const auto* order = std::ranges::find_if(
      kChannelOrders, [&](const ChannelOrder& row) { return row.id == named.id && goTogether(row, type); });
  if (order == std::end(kChannelOrders))
    fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, named.name, " does not go with ", type.name,
         ": CL_RGB alone takes the packed types without alpha and no others, CL_RGBA alone takes the one with alpha, "
         "CL_DEPTH takes CL_UNORM_INT16 or CL_FLOAT, and sRGB takes CL_UNORM_INT8");
  if (!suits(*order, imageType)) fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "only 2D images and 2D arrays can be CL_DEPTH");
  return {*order, type};
}

bool mayView(const ImageFormat& view, const ImageFormat& parent) {
  return view.type.id == parent.type.id &&
         std::ranges::count(kViewOrders, std::pair(view.order.id, parent.order.id)) != 0;
}

std::vector<cl_image_format> supportedImageFormats(cl_mem_object_type imageType) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders)
    for (const ChannelType& type : kChannelTypes)
      if (std::max(order.since, type.since) <= settings().version && goTogether(order, type) && suits(order, imageType))
        formats.push_back({order.id, type.id});
  return formats;
}

}  // namespace weft
