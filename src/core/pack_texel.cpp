#include "core/pack_texel.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace weft {
namespace {

int32_t quantize(float value, float lowest, float highest) {
  return std::isnan(value) ? 0 : static_cast<int32_t>(std::rint(std::clamp(value * highest, lowest, highest)));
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

TexelBytes packTexel(const ImageFormat& format, const void* color) {
  const ChannelOrder& order = format.order;
  std::array<uint32_t, 4> components{};
  std::memcpy(components.data(), color, order.pairing == Pairing::Depth ? sizeof(float) : sizeof components);

  std::array<uint32_t, 4> words{};
  unsigned position = 0;
  for (unsigned channel = 0; channel < order.channels; ++channel) {
    const auto component = std::ranges::find(order.rgba, static_cast<ChannelSource>(channel)) - order.rgba.begin();
    const unsigned bits = format.channelBits(channel);
    const uint32_t code = encode(format.type.encoding, bits, components[component]) & (UINT32_MAX >> (32 - bits));
    words[position / 32] |= code << position % 32;
    position += bits;
  }
  return std::bit_cast<TexelBytes>(words);
}

}  // namespace weft
