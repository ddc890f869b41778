#include "core/image_format.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/texel_codec.hpp"
#include "support/target/float_mode.hpp"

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

}  // namespace

// Rounds as a kernel does, whatever the calling thread's floating-point mode.
TexelBytes ImageFormat::pack(const void* color) const {
  const DefaultFloatMode mode;
  return packTexel(*this, color);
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
