#include "tools/check/texels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::check {
namespace {

// Rounding may give a neighbour less weight than this where the kernel means none.
constexpr float kLeastWeight = 1.0F / 256;
constexpr float kFarOutside = 1 << 30;
constexpr int64_t kWordBytes = 4;

using Indices = boost::container::static_vector<int32_t, 2>;

// Clamps a coordinate to what converts to int32_t. A NaN becomes the lower bound.
float bounded(float u) { return u > -kFarOutside ? std::min(u, kFarOutside) : -kFarOutside; }

uint32_t addressingOf(uint32_t sampler, unsigned axis) {
  return (axis == 0 ? sampler : sampler ^ (sampler >> axis * kSamplerAxisShift)) & kSamplerAddressMask;
}

// The border is no texel, and what lies outside with CLK_ADDRESS_NONE is a finding of its own.
void addIndex(Indices& indices, int32_t index, int32_t size, uint32_t addressing) {
  if (index >= 0 && index < size)
    indices.push_back(index);
  else if (addressing == kSamplerAddressRepeat)
    indices.push_back((index % size + size) % size);
  else if (addressing == kSamplerAddressEdge || addressing == kSamplerAddressMirror)
    indices.push_back(std::clamp(index, 0, size - 1));
}

Indices indicesAround(float s, int32_t size, uint32_t sampler, uint32_t addressing) {
  if (sampler & kSamplerNormalized) {
    if (addressing == kSamplerAddressRepeat) s -= std::floor(s);
    if (addressing == kSamplerAddressMirror) s = std::fabs(s - 2 * std::rint(s / 2));
    s *= static_cast<float>(size);
  }
  const bool isLinear = (sampler & kSamplerLinear) != 0;
  const float u = bounded(isLinear ? s - 0.5F : s);
  const int32_t below = static_cast<int32_t>(u) - (u < static_cast<float>(static_cast<int32_t>(u)));
  const float past = isLinear ? u - static_cast<float>(below) : 0;
  Indices indices;
  if (past < 1 - kLeastWeight) addIndex(indices, below, size, addressing);
  if (past > kLeastWeight) addIndex(indices, below + 1, size, addressing);
  return indices;
}

Indices indicesAlong(const Image& image, unsigned axis, uint32_t sampler, uint32_t coordinate, bool isReal) {
  const ImageKind& kind = image.layout().kind;
  if (axis >= kind.axes()) return {0};
  const int32_t size = image.view().base.size[axis];
  const bool isLayer = axis == kind.dimensions;
  const uint32_t addressing = isLayer ? uint32_t{kSamplerAddressEdge} : addressingOf(sampler, axis);
  const auto real = std::bit_cast<float>(coordinate);
  if (isReal && !isLayer) return indicesAround(real, size, sampler, addressing);
  Indices indices;
  addIndex(indices, isReal ? static_cast<int32_t>(std::rint(bounded(real))) : static_cast<int32_t>(coordinate), size,
           addressing);
  return indices;
}

uint64_t offsetOf(const Image& image, const ImageLevel& level, uint64_t x, uint64_t y, uint64_t z) {
  return level.data - image.data() + z * level.slicePitch + y * level.rowPitch + x * image.format().texelBytes();
}

}  // namespace

boost::container::static_vector<uint64_t, 8> texelsRead(const Image& image, uint32_t sampler, const Coordinates& at,
                                                        bool areReal) {
  const Indices columns = indicesAlong(image, 0, sampler, at[0], areReal);
  const Indices rows = indicesAlong(image, 1, sampler, at[1], areReal);
  boost::container::static_vector<uint64_t, 8> offsets;
  for (const int32_t z : indicesAlong(image, 2, sampler, at[2], areReal))
    for (const int32_t y : rows)
      for (const int32_t x : columns) offsets.push_back(offsetOf(image, image.view().base, x, y, z));
  return offsets;
}

std::optional<uint64_t> texelWritten(const Image& image, uint32_t level, const Coordinates& at) {
  if (level >= image.view().levelCount) return std::nullopt;
  const ImageLevel& written = image.view().levels[level];
  Coordinates index{};
  for (unsigned axis = 0; axis < image.layout().kind.axes(); ++axis) {
    if (at[axis] >= static_cast<uint32_t>(written.size[axis])) return std::nullopt;
    index[axis] = at[axis];
  }
  return offsetOf(image, written, index[0], index[1], index[2]);
}

WordPart wordRead(const Image& image, const Coordinates& at) {
  const ImageLevel& level = image.view().base;
  const auto texel = static_cast<int64_t>(image.format().texelBytes());
  const int64_t x = static_cast<int32_t>(at[0]);
  const int64_t first = std::clamp<int64_t>(x, 0, (level.size[0] - 1) * texel);
  const int64_t end = std::clamp(x + kWordBytes, texel, level.size[0] * texel);
  const int32_t y = std::clamp(static_cast<int32_t>(at[1]), 0, level.size[1] - 1);
  return {offsetOf(image, level, 0, y, 0) + first, static_cast<uint32_t>(end - first)};
}

WordPart wordWritten(const Image& image, const Coordinates& at) {
  const ImageLevel& level = image.view().base;
  const int64_t x = static_cast<int32_t>(at[0]);
  const int64_t first = std::max<int64_t>(x, 0);
  const int64_t end = std::min(x + kWordBytes, static_cast<int64_t>(level.size[0] * image.format().texelBytes()));
  if (first >= end || at[1] >= static_cast<uint32_t>(level.size[1])) return {};
  return {offsetOf(image, level, 0, at[1], 0) + first, static_cast<uint32_t>(end - first),
          static_cast<uint32_t>(first - x)};
}

}  // namespace weft::check
