#include "cli/picture.hpp"

#include <algorithm>
#include <cmath>

#include "core/texel_codec.hpp"

namespace weft::cli {
namespace {

std::array<double, 4> channelsAt(const ImageFormat& format, std::string_view texels, size_t index) {
  return unpackChannels(format, texels.data() + index * format.texelBytes());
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
    const auto isNan = [](double channel) { return std::isnan(channel); };
    if (std::any_of(channels.begin(), channels.begin() + format.order.channels, isNan)) {
      canvas.pixels()[index] = kNanColor;
      continue;
    }
    for (size_t part = 0; part < 4; ++part) {
      const ChannelSource source = sources[part];
      const double level =
          source < kConstantZero ? (channels[source] - black) / (white - black) : source == kConstantOne;
      canvas.pixels()[index][part] = std::lround(std::clamp(level, 0.0, 1.0) * 255);
    }
  }
  return canvas;
}

}  // namespace weft::cli
