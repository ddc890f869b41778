#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <string_view>

#include "reference.hpp"

namespace weft::test {
namespace {

// The stored channels in order. I is read as all of r, g, b and a; L as r, g and b.
std::string_view lettersOf(cl_channel_order order) {
  static const std::map<cl_channel_order, std::string_view> letters = {
      {CL_R, "R"},       {CL_A, "A"},       {CL_RG, "RG"},      {CL_RA, "RA"},       {CL_RGB, "RGB"},
      {CL_RGBA, "RGBA"}, {CL_BGRA, "BGRA"}, {CL_ARGB, "ARGB"},  {CL_INTENSITY, "I"}, {CL_LUMINANCE, "L"},
      {CL_DEPTH, "R"},   {CL_ABGR, "ABGR"}, {CL_sRGBA, "RGBA"}, {CL_sBGRA, "BGRA"}};
  return letters.at(order);
}

struct Field {
  unsigned position;
  unsigned bits;
};

Field fieldOf(cl_channel_type type, unsigned channel) {
  switch (type) {
    case CL_UNORM_SHORT_565: return std::array<Field, 3>{{{11, 5}, {5, 6}, {0, 5}}}[channel];
    case CL_UNORM_SHORT_555: return {10 - 5 * channel, 5};
    case CL_UNORM_INT_101010: return {20 - 10 * channel, 10};
    case CL_UNORM_INT_101010_2: return channel < 3 ? Field{22 - 10 * channel, 10} : Field{0, 2};
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8: return {8 * channel, 8};
    case CL_FLOAT:
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32: return {32 * channel, 32};
    default: return {16 * channel, 16};
  }
}

bool isSnorm(cl_channel_type type) { return type == CL_SNORM_INT8 || type == CL_SNORM_INT16; }

double decodeChannel(const Format& format, uint64_t code, unsigned bits) {
  const int64_t half = int64_t{1} << (bits - 1);
  const int64_t signedCode = static_cast<int64_t>(code ^ half) - half;
  if (format.scalar() == Scalar::Uint) return code;
  if (format.scalar() == Scalar::Int) return signedCode;
  if (format.type == CL_FLOAT) return std::bit_cast<float>(static_cast<uint32_t>(code));
  if (format.type == CL_HALF_FLOAT) return cl_half_to_float(code);
  if (isSnorm(format.type)) return std::max(-1.0f, static_cast<float>(signedCode) / static_cast<float>(half - 1));
  return static_cast<float>(code) / static_cast<float>(2 * half - 1);
}

int64_t encodeChannel(const Format& format, double value, unsigned bits) {
  const auto real = static_cast<float>(value);
  if (format.type == CL_FLOAT) return std::bit_cast<uint32_t>(real);
  if (format.type == CL_HALF_FLOAT) return cl_half_from_float(real, CL_HALF_RTE);
  const bool isSigned = format.scalar() == Scalar::Int || isSnorm(format.type);
  const double highest = std::ldexp(1, bits - isSigned) - 1;
  if (format.scalar() == Scalar::Float) value = std::isnan(real) ? 0 : std::rint(real * static_cast<float>(highest));
  return static_cast<int64_t>(std::clamp(value, isSigned ? -highest - 1 : 0, highest));
}

struct Tap {
  int64_t index;
  double weight;
};

// Far enough to be outside any image, near enough to convert.
int64_t floorToIndex(float u) { return static_cast<int64_t>(std::clamp(std::floor(u), -1e12f, 1e12f)); }

std::vector<Tap> tapsAlong(const Sampling& sampling, cl_addressing_mode mode, float s, int64_t size) {
  if (mode == CL_ADDRESS_REPEAT) s = s - std::floor(s);
  if (mode == CL_ADDRESS_MIRRORED_REPEAT) s = std::fabs(s - 2.0f * std::rint(0.5f * s));
  const float u = sampling.normalized ? s * static_cast<float>(size) : s;

  std::vector<Tap> taps{{floorToIndex(u), 1}};
  if (sampling.filter == CL_FILTER_LINEAR) {
    const float t = u - 0.5f;
    const double a = static_cast<double>(t) - std::floor(t);
    taps = {{floorToIndex(t), 1 - a}, {floorToIndex(t) + 1, a}};
  }
  for (Tap& tap : taps) {
    if (mode == CL_ADDRESS_REPEAT) {
      tap.index = (tap.index + size) % size;
    } else if (mode != CL_ADDRESS_CLAMP) {  // CL_ADDRESS_NONE is undefined outside; Weft promises the edge
      tap.index = std::clamp<int64_t>(tap.index, 0, size - 1);
    }
  }
  return taps;
}

}  // namespace

double linearFromSrgb(double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); }

double srgbFromLinear(double c) {
  c = std::isnan(c) ? 0 : std::clamp(c, 0.0, 1.0);
  return c < 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055;
}

Scalar Format::scalar() const {
  if (type == CL_SIGNED_INT8 || type == CL_SIGNED_INT16 || type == CL_SIGNED_INT32) return Scalar::Int;
  if (type == CL_UNSIGNED_INT8 || type == CL_UNSIGNED_INT16 || type == CL_UNSIGNED_INT32) return Scalar::Uint;
  return Scalar::Float;
}

size_t Format::texelBytes() const {
  if (type == CL_UNORM_INT_101010 || type == CL_UNORM_INT_101010_2) return 4;
  if (order == CL_RGB) return 2;
  return lettersOf(order).size() * fieldOf(type, 0).bits / 8;
}

Color Format::decode(const uint8_t* texel) const {
  unsigned __int128 whole = 0;
  std::memcpy(&whole, texel, texelBytes());
  Color color{0, 0, 0, 1};
  const std::string_view letters = lettersOf(order);
  for (unsigned channel = 0; channel < letters.size(); ++channel) {
    const auto [position, bits] = fieldOf(type, channel);
    double value = decodeChannel(*this, (whole >> position) % (uint64_t{1} << bits), bits);
    if (isSrgb() && letters[channel] != 'A') value = linearFromSrgb(value);
    switch (letters[channel]) {
      case 'I': color = {value, value, value, value}; break;
      case 'L': color = {value, value, value, 1}; break;
      default: color[std::string_view("RGBA").find(letters[channel])] = value;
    }
  }
  return color;
}

Bytes Format::encode(const Color& color) const {
  unsigned __int128 whole = 0;
  const std::string_view letters = lettersOf(order);
  for (unsigned channel = 0; channel < letters.size(); ++channel) {
    const auto [position, bits] = fieldOf(type, channel);
    const char letter = letters[channel];
    double value = letter == 'I' || letter == 'L' ? color[0] : color[std::string_view("RGBA").find(letter)];
    if (isSrgb() && letter != 'A') value = srgbFromLinear(value);
    const uint64_t code = static_cast<uint64_t>(encodeChannel(*this, value, bits)) % (uint64_t{1} << bits);
    whole |= static_cast<unsigned __int128>(code) << position;
  }
  Bytes bytes(texelBytes());
  std::memcpy(bytes.data(), &whole, bytes.size());
  return bytes;
}

Color Format::border() const {
  const bool hasAlpha = lettersOf(order).find_first_of("AI") != std::string_view::npos;
  return {0, 0, 0, hasAlpha ? 0.0 : 1.0};
}

unsigned ReferenceImage::dimensions() const {
  if (type == CL_MEM_OBJECT_IMAGE3D) return 3;
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 2 : 1;
}

unsigned ReferenceImage::axes() const {
  return dimensions() + (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY);
}

size_t ReferenceImage::offsetOf(const Int3& at) const {
  return ((at[2] * size[1] + at[1]) * size[0] + at[0]) * format.texelBytes();
}

bool ReferenceImage::contains(const Int3& at) const {
  for (unsigned axis = 0; axis < 3; ++axis)
    if (at[axis] < 0 || at[axis] >= static_cast<int64_t>(size[axis])) return false;
  return true;
}

Sample ReferenceImage::sample(const Sampling& sampling, const std::array<float, 4>& coordinate) const {
  std::array<std::vector<Tap>, 3> taps;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto length = static_cast<int64_t>(size[axis]);
    if (axis < dimensions()) {
      taps[axis] = tapsAlong(sampling, sampling.addressing[axis], coordinate[axis], length);
    } else {
      taps[axis] = {{std::clamp<int64_t>(floorToIndex(std::rint(coordinate[axis])), 0, length - 1), 1}};
    }
  }

  Sample result;
  for (const Tap& z : taps[2]) {
    for (const Tap& y : taps[1]) {
      for (const Tap& x : taps[0]) {
        const Int3 at{x.index, y.index, z.index};
        const Color texel =
            contains(at) ? format.decode(&bytes[offsetOf(at)]) : sampling.border.value_or(format.border());
        for (size_t i = 0; i < 4; ++i) {
          result.color[i] += x.weight * y.weight * z.weight * texel[i];
          result.magnitude = std::max(result.magnitude, std::fabs(texel[i]));
        }
      }
    }
  }
  return result;
}

}  // namespace weft::test
