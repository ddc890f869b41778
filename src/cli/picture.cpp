#include "cli/picture.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace weft::cli {
namespace {

double decode(ChannelEncoding encoding, unsigned bits, uint32_t code) {
  const uint32_t top = UINT32_MAX >> (32 - bits);
  const int32_t signedCode = static_cast<int32_t>(code << (32 - bits)) >> (32 - bits);
  switch (encoding) {
    case kUnorm: return static_cast<double>(code & top) / top;
    case kSnorm: return static_cast<double>(signedCode) / (top >> 1);
    case kUint: return code & top;
    case kSint: return signedCode;
    case kFloat: break;
  }
  return bits == 16 ? cl_half_to_float(code) : std::bit_cast<float>(code);
}

// The stored channels of one texel.
std::array<double, 4> channelsAt(const ImageFormat& format, std::string_view texels, size_t index) {
  std::array<uint32_t, 4> words{};
  std::memcpy(words.data(), texels.data() + index * format.texelBytes(), format.texelBytes());
  std::array<double, 4> channels{};
  for (unsigned channel = 0, position = 0; channel < format.order.channels; position += format.channelBits(channel++))
    channels[channel] =
        decode(format.type.encoding, format.channelBits(channel), words[position / 32] >> position % 32);
  return channels;
}

// The values that show as black and as white.
std::pair<double, double> rangeOf(const ImageFormat& format, std::string_view texels, size_t count) {
  if (format.filterable()) return {format.type.encoding == kSnorm ? -1 : 0, 1};
  std::pair<double, double> range{0, 255};
  for (size_t index = 0; index < count; ++index)
    for (const double value : channelsAt(format, texels, index))
      range = {std::min(range.first, value), std::max(range.second, value)};
  return range;
}

}  // namespace

Canvas pictureOf(const ImageLayout& layout, std::string_view texels) {
  const ImageFormat& format = layout.format;
  const size_t count = layout.size[0] * layout.size[1] * layout.size[2];
  const std::array sources =
      format.order.channels == 1 ? std::array{kChannel0, kChannel0, kChannel0, kConstantOne} : format.order.rgba;
  const auto [black, white] = rangeOf(format, texels, count);

  Canvas canvas(layout.size[0], layout.size[1] * layout.size[2], {});
  for (size_t index = 0; index < count; ++index) {
    const std::array<double, 4> channels = channelsAt(format, texels, index);
    for (size_t part = 0; part < 4; ++part) {
      const ChannelSource source = sources[part];
      const double level =
          source < kConstantZero ? (channels[source] - black) / (white - black) : source == kConstantOne;
      canvas.pixels()[index][part] = std::isnan(level) ? 0 : std::lround(std::clamp(level, 0.0, 1.0) * 255);
    }
  }
  return canvas;
}

}  // namespace weft::cli
