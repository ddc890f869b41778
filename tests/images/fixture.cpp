#include <bit>
#include <cmath>
#include <sstream>

#include "fixture.hpp"

namespace weft::test {
namespace {

std::string typeName(const ReferenceImage& image) {
  if (image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return "image1d_buffer_t";
  return "image" + std::to_string(image.dimensions()) + "d" + (image.axes() > image.dimensions() ? "_array" : "") +
         (image.format.order == CL_DEPTH ? "_depth_t" : "_t");
}

std::string macrosFor(const ReferenceImage& image) {
  const auto scalar = static_cast<size_t>(image.format.scalar());
  const std::string suffix = std::array{"f", "i", "ui"}[scalar];
  const std::string color = std::array{"as_float4", "as_int4", "as_uint4"}[scalar];
  const bool depth = image.format.order == CL_DEPTH;
  std::ostringstream text;
  text << "#define IMAGE " << typeName(image) << "\n#define AT(v) (v)."
       << std::array{"x", "xy", "xyzw"}[image.axes() - 1] << "\n#define READ(...) as_uint4((" << color.substr(3)
       << ")(read_image" << suffix << "(__VA_ARGS__)" << (depth ? ", 0.0f, 0.0f, 1.0f" : "")
       << "))\n#define COLOR(bits) " << color << "(bits)" << (depth ? ".x" : "") << "\n#define WRITE write_image"
       << suffix << "\n";
  return text.str();
}

}  // namespace

Bits toBits(const Color& color, Scalar scalar) {
  Bits bits{};
  for (size_t i = 0; i < 4; ++i)
    bits[i] = scalar == Scalar::Float ? std::bit_cast<uint32_t>(static_cast<float>(color[i]))
                                      : static_cast<uint32_t>(static_cast<int64_t>(color[i]));
  return bits;
}

Color fromBits(const Bits& bits, Scalar scalar) {
  Color color{};
  for (size_t i = 0; i < 4; ++i) {
    if (scalar == Scalar::Float) color[i] = std::bit_cast<float>(bits[i]);
    if (scalar == Scalar::Int) color[i] = static_cast<int32_t>(bits[i]);
    if (scalar == Scalar::Uint) color[i] = bits[i];
  }
  return color;
}

std::string describe(const ReferenceImage& image) {
  std::ostringstream text;
  text << typeName(image) << ' ' << image.size[0] << 'x' << image.size[1] << 'x' << image.size[2] << std::hex
       << ", order 0x" << image.format.order << ", type 0x" << image.format.type;
  return text.str();
}

cl_image_desc descriptionOf(const ReferenceImage& image) {
  return {image.type, image.size[0], image.size[1], image.size[2], image.size[image.axes() - 1]};
}

std::vector<Format> ImageTest::formats(cl_mem_object_type type) const {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, type, 0, nullptr, &count));
  std::vector<cl_image_format> listed(count);
  check(clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, type, count, listed.data(), nullptr));
  std::vector<Format> result;
  result.reserve(count);
  for (const auto [order, channelType] : listed) result.push_back({order, channelType});
  return result;
}

ReferenceImage ImageTest::randomImage(cl_mem_object_type type, Format format, Size3 size) {
  ReferenceImage image{type, format, size};
  std::fill(image.size.begin() + image.axes(), image.size.end(), 1);
  image.bytes.resize(image.size[0] * image.size[1] * image.size[2] * format.texelBytes());
  for (uint8_t& byte : image.bytes) byte = below(256);
  // Without its top exponent bit a float is below 2 in magnitude.
  const size_t floatBytes = format.type == CL_FLOAT ? 4 : 2;
  if (format.type == CL_FLOAT || format.type == CL_HALF_FLOAT)
    for (size_t i = floatBytes - 1; i < image.bytes.size(); i += floatBytes)
      image.bytes[i] = (image.bytes[i] & ~0x40) | (format.type == CL_FLOAT ? 0x3c : 0);
  return image;
}

Color ImageTest::randomColor(Scalar scalar) {
  Color color{};
  for (double& component : color) {
    if (scalar == Scalar::Float) {
      component = between(-1.2f, 1.2f);
    } else {
      component = static_cast<double>(below(size_t{1} << (1 + below(scalar == Scalar::Int ? 31 : 32))));
      if (scalar == Scalar::Int && below(2) == 0) component = -component;
    }
  }
  return color;
}

Owned<cl_mem> ImageTest::create(const Format& format, const cl_image_desc& description, cl_mem_flags flags,
                                void* hostPointer) const {
  const cl_image_format id{format.order, format.type};
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> memory(clCreateImage(context(), flags, &id, &description, hostPointer, &status));
  check(status, "clCreateImage");
  return memory;
}

Owned<cl_mem> ImageTest::upload(const ReferenceImage& image) const {
  cl_image_desc description = descriptionOf(image);
  if (image.type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
    return create(image.format, description, CL_MEM_COPY_HOST_PTR, const_cast<uint8_t*>(image.bytes.data()));
  const Owned<cl_mem> storage = buffer(image.bytes.data(), image.bytes.size());
  description.buffer = storage.get();
  return create(image.format, description);
}

Bytes ImageTest::download(const Owned<cl_mem>& memory, const ReferenceImage& like) const {
  Bytes bytes(like.bytes.size());
  check(clEnqueueReadImage(queue(), memory.get(), CL_TRUE, std::array<size_t, 4>{}.data(), like.size.data(), 0, 0,
                           bytes.data(), 0, nullptr, nullptr),
        "clEnqueueReadImage");
  return bytes;
}

cl_sampler ImageTest::createSampler(std::vector<cl_sampler_properties_weft> properties, cl_int* status) const {
  cl_platform_id platform = nullptr;
  check(clGetDeviceInfo(device(), CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr));
  const auto createWithProperties = reinterpret_cast<clCreateSamplerWithPropertiesWEFT_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateSamplerWithPropertiesWEFT"));
  properties.push_back(0);
  return createWithProperties(context(), properties.data(), status);
}

Owned<cl_sampler> ImageTest::makeSampler(const Sampling& sampling, Scalar scalar) const {
  const auto [x, y, z] = sampling.addressing;
  cl_int status = CL_SUCCESS;
  Owned<cl_sampler> sampler;
  if (x == y && x == z && !sampling.border) {
    sampler.reset(clCreateSampler(context(), sampling.normalized, x, sampling.filter, &status));
  } else {
    const Bits border = toBits(sampling.border.value_or(Color{}), scalar);
    sampler.reset(createSampler(
        {CL_SAMPLER_NORMALIZED_COORDS, sampling.normalized, CL_SAMPLER_FILTER_MODE, sampling.filter,
         CL_SAMPLER_ADDRESSING_MODE_Y_WEFT, y, CL_SAMPLER_ADDRESSING_MODE, x, CL_SAMPLER_ADDRESSING_MODE_Z_WEFT, z,
         sampling.border ? CL_SAMPLER_BORDER_COLOR_WEFT : 0u, reinterpret_cast<uintptr_t>(&border)},
        &status));
  }
  check(status, "creating a sampler");
  return sampler;
}

const Owned<cl_kernel>& ImageTest::kernelFor(const ReferenceImage& image, const std::string& source,
                                             const std::string& options) {
  const std::string text = macrosFor(image) + source;
  Owned<cl_kernel>& built = kernels_[options + text];
  if (!built) built = kernel(build(text, options));
  return built;
}

}  // namespace weft::test
