#include "core/texel_codec.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace weft {
namespace {

uint32_t maskOf(unsigned bits) { return UINT32_MAX >> (32 - bits); }

int32_t quantize(float value, float lowest, float highest) {
  return std::isnan(value) ? 0 : static_cast<int32_t>(std::rint(std::clamp(value * highest, lowest, highest)));
}

// From the bits of a colour's component to a channel's code. Bits above the channel's are left over.
uint32_t encode(ChannelEncoding encoding, unsigned bits, uint32_t component) {
  const auto real = std::bit_cast<float>(component);
  const uint32_t top = maskOf(bits);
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

double decode(ChannelEncoding encoding, unsigned bits, uint32_t code) {
  const uint32_t top = maskOf(bits);
  const int32_t signedCode = static_cast<int32_t>(code << (32 - bits)) >> (32 - bits);
  switch (encoding) {
    case kUnorm: return static_cast<double>(code) / top;
    case kSnorm: return static_cast<double>(signedCode) / (top >> 1);
    case kUint: return code;
    case kSint: return signedCode;
    case kFloat: break;
  }
  return bits == 16 ? cl_half_to_float(code) : std::bit_cast<float>(code);
}

uint32_t srgbFromLinear(uint32_t component) {
  const double linear = std::bit_cast<float>(component);
  const double encoded = linear >= 0.0031308 ? 1.055 * std::pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
  return std::bit_cast<uint32_t>(static_cast<float>(encoded));
}

// Channel 0 has the lowest bits, and none straddles two words.
std::array<uint32_t, 4> splitIntoCodes(const ImageFormat& format, const void* texel) {
  std::array<uint32_t, 4> words{};
  std::memcpy(words.data(), texel, format.texelBytes());
  std::array<uint32_t, 4> codes{};
  for (unsigned channel = 0, position = 0; channel < format.order.channels; position += format.channelBits(channel++))
    codes[channel] = words[position / 32] >> position % 32 & maskOf(format.channelBits(channel));
  return codes;
}

// A channel that several components read is written from the first.
unsigned componentOf(const ChannelOrder& order, unsigned channel) {
  return std::ranges::find(order.rgba, static_cast<ChannelSource>(channel)) - order.rgba.begin();
}

}  // namespace

TexelBytes packTexel(const ImageFormat& format, const void* color) {
  const ChannelOrder& order = format.order;
  std::array<uint32_t, 4> components{};
  std::memcpy(components.data(), color, order.pairing == Pairing::Depth ? sizeof(float) : sizeof components);
  if (format.isSrgb()) std::transform(components.begin(), components.begin() + 3, components.begin(), srgbFromLinear);
  std::array<uint32_t, 4> words{};
  for (unsigned channel = 0, position = 0; channel < order.channels; position += format.channelBits(channel++)) {
    const unsigned bits = format.channelBits(channel);
    const uint32_t code = encode(format.type.encoding, bits, components[componentOf(order, channel)]);
    words[position / 32] |= (code & maskOf(bits)) << position % 32;
  }
  return std::bit_cast<TexelBytes>(words);
}

std::array<double, 4> unpackChannels(const ImageFormat& format, const void* texel) {
  const std::array<uint32_t, 4> codes = splitIntoCodes(format, texel);
  std::array<double, 4> channels{};
  for (unsigned channel = 0; channel < format.order.channels; ++channel)
    channels[channel] = decode(format.type.encoding, format.channelBits(channel), codes[channel]);
  return channels;
}

uint32_t storedComponents(const ImageFormat& format) {
  uint32_t stored = 0;
  for (unsigned channel = 0; channel < format.order.channels; ++channel)
    stored |= 1 << componentOf(format.order, channel);
  return stored;
}

uint32_t componentsWithZeroBits(const ImageFormat& format, const std::byte* bits) {
  if (std::all_of(bits, bits + format.texelBytes(), [](std::byte part) { return part == ~std::byte{}; })) return 0;
  const std::array<uint32_t, 4> codes = splitIntoCodes(format, bits);
  uint32_t components = 0;
  for (unsigned component = 0; component < 4; ++component) {
    const ChannelSource source = format.order.rgba[component];
    if (source <= kChannel3 && codes[source] != maskOf(format.channelBits(source))) components |= 1 << component;
  }
  return components;
}

}  // namespace weft
