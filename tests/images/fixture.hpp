// Makes Weft's counterparts of reference images and samplers, and kernels that read and write them.
#pragma once

#include <CL/cl_weft.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>

#include "reference.hpp"
#include "support/session.hpp"

namespace weft::test {

// A colour as a kernel holds it.
using Bits = std::array<uint32_t, 4>;
using Float4 = std::array<float, 4>;
using Int4 = std::array<int32_t, 4>;

Bits toBits(const Color& color, Scalar scalar);
Color fromBits(const Bits& bits, Scalar scalar);
std::string describe(const ReferenceImage& image);
cl_image_desc descriptionOf(const ReferenceImage& image);

inline constexpr cl_mem_object_type kSampledTypes[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                                       CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                                       CL_MEM_OBJECT_IMAGE3D};
inline constexpr cl_addressing_mode kAddressingModes[] = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                          CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};
// The relative error of a texel that is made linear, as docs/images.md gives it.
inline constexpr double kSrgbError = 4e-4;
inline constexpr Format kRgba8{CL_RGBA, CL_UNORM_INT8};
inline constexpr Format kRedFloat{CL_R, CL_FLOAT};

class ImageTest : public testing::Test, protected Session {
 protected:
  // From 0 to limit - 1.
  size_t below(size_t limit) { return random_() % limit; }
  float between(float low, float high) { return low + (high - low) * static_cast<float>(below(1 << 24)) / (1 << 24); }
  template <class Choices>
  auto pick(const Choices& choices) {
    return choices[below(std::size(choices))];
  }

  std::vector<Format> formats(cl_mem_object_type type) const;
  // Sizes along axes that the type lacks are ignored. Float channels are finite.
  ReferenceImage randomImage(cl_mem_object_type type, Format format, Size3 size);
  Color randomColor(Scalar scalar);

  Owned<cl_mem> create(const Format& format, const cl_image_desc& description, cl_mem_flags flags = 0,
                       void* hostPointer = nullptr) const;
  Owned<cl_mem> upload(const ReferenceImage& image) const;
  Bytes download(const Owned<cl_mem>& memory, const ReferenceImage& like) const;
  Owned<cl_sampler> makeSampler(const Sampling& sampling, Scalar scalar = Scalar::Float) const;
  cl_sampler createSampler(std::vector<cl_sampler_properties_weft> properties, cl_int* status) const;

  // The kernel `k` of `source`, with macros that suit the image: IMAGE is its type, AT(v) cuts four components to its
  // coordinate, READ(...) gives a uint4 and WRITE(..., COLOR(bits)) takes one. Each text is built once.
  const Owned<cl_kernel>& kernelFor(const ReferenceImage& image, const std::string& source,
                                    const std::string& options = "");

 private:
  std::mt19937 random_{20240607};  // NOLINT(bugprone-random-generator-seed): failures must repeat
  std::map<std::string, Owned<cl_kernel>> kernels_;
};

}  // namespace weft::test
