// Images as the OpenCL specification defines them, formula by formula. Nothing here comes from Weft's format table.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::test {

using Size3 = std::array<size_t, 3>;
using Int3 = std::array<int64_t, 3>;
// Holds any float or 32-bit integer exactly.
using Color = std::array<double, 4>;
using Bytes = std::vector<uint8_t>;

enum class Scalar { Float, Int, Uint };

// From 0 to 1.
double linearFromSrgb(double c);
double srgbFromLinear(double c);

struct Format {
  cl_channel_order order;
  cl_channel_type type;

  Scalar scalar() const;
  bool isSrgb() const { return order == CL_sRGBA || order == CL_sBGRA; }
  size_t texelBytes() const;
  Color decode(const uint8_t* texel) const;
  Bytes encode(const Color& color) const;
  Color border() const;
};

struct Sampling {
  bool normalized = false;
  std::array<cl_addressing_mode, 3> addressing{CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP};
  cl_filter_mode filter = CL_FILTER_NEAREST;
  std::optional<Color> border;
};

struct Sample {
  Color color{};
  double magnitude = 0;  // of the largest component that went into it
};

// An array's layers are its last axis. Texels have no padding.
struct ReferenceImage {
  cl_mem_object_type type;
  Format format;
  Size3 size;
  Bytes bytes;

  unsigned dimensions() const;
  unsigned axes() const;
  size_t offsetOf(const Int3& at) const;
  bool contains(const Int3& at) const;
  Sample sample(const Sampling& sampling, const std::array<float, 4>& coordinate) const;
};

}  // namespace weft::test
