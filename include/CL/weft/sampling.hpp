// A texture's sampling state, and the sampler that it stands for.
#pragma once

#include <CL/cl_weft.h>

#include <CL/weft/handles.hpp>
#include <CL/weft/texel.hpp>
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace weft {

enum class address_mode : cl_addressing_mode {
  border = CL_ADDRESS_CLAMP,
  clamp = CL_ADDRESS_CLAMP_TO_EDGE,
  wrap = CL_ADDRESS_REPEAT,
  mirror = CL_ADDRESS_MIRRORED_REPEAT,
};

enum class filter_mode : cl_filter_mode { point = CL_FILTER_NEAREST, linear = CL_FILTER_LINEAR };

// The modes along x, y and z. One mode serves all three; with two, z is as y.
struct addressing {
  constexpr addressing(address_mode all = address_mode::border) : addressing(all, all) {}
  constexpr addressing(address_mode x, address_mode y) : addressing(x, y, y) {}
  constexpr addressing(address_mode x, address_mode y, address_mode z) : axes{x, y, z} {}

  std::array<address_mode, 3> axes;
};

struct sampling {
  addressing address{};
  filter_mode filter = filter_mode::point;
  read_mode read = read_mode::element;
  bool normalized_coordinates = false;
  // In the units that reads return. A double holds any float or 32-bit integer exactly.
  std::optional<std::array<double, 4>> border_color{};
};

namespace detail {

inline bool has_sampler_state(cl_device_id device) {
  const std::vector<char> text = list_info<char>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  return (' ' + std::string(text.data()) + ' ').find(" " CL_WEFT_SAMPLER_STATE_EXTENSION_NAME " ") != std::string::npos;
}

inline clCreateSamplerWithPropertiesWEFT_fn extended_sampler_maker(cl_device_id device, const std::string& need) {
  if (!has_sampler_state(device))
    throw texture_error(CL_INVALID_OPERATION,
                        need + " needs " CL_WEFT_SAMPLER_STATE_EXTENSION_NAME ", which this device lacks");
  const auto platform = info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return reinterpret_cast<clCreateSamplerWithPropertiesWEFT_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateSamplerWithPropertiesWEFT"));
}

// The bits that the kernel's read function returns for this component.
template <class Channel>
std::uint32_t border_bits(double component, bool reads_floats) {
  if (reads_floats) return std::bit_cast<std::uint32_t>(static_cast<float>(component));
  using Wide = std::conditional_t<std::is_signed_v<Channel>, std::int32_t, std::uint32_t>;
  if (!(component >= std::numeric_limits<Wide>::min() && component <= std::numeric_limits<Wide>::max()))
    throw texture_error(CL_INVALID_VALUE, "the border colour does not fit the integers that this texture returns");
  return static_cast<Wide>(component);
}

inline cl_sampler create_standard_sampler(cl_context context, const sampling& state, cl_int* status) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // its successor is missing from OpenCL 1.2 devices
  return clCreateSampler(context, state.normalized_coordinates, static_cast<cl_addressing_mode>(state.address.axes[0]),
                         static_cast<cl_filter_mode>(state.filter), status);
#pragma GCC diagnostic pop
}

// Uses the extension only for what the standard cannot say about a texture of this many dimensions.
template <class Channel>
holder<cl_sampler> create_sampler(cl_context context, cl_device_id device, std::size_t dimensions, sampling state) {
  auto& axes = state.address.axes;
  std::fill(axes.begin() + dimensions, axes.end(), axes[0]);
  if (!state.normalized_coordinates) {  // OpenCL refuses to repeat these, and CUDA clamps them
    std::ranges::replace(axes, address_mode::wrap, address_mode::clamp);
    std::ranges::replace(axes, address_mode::mirror, address_mode::clamp);
  }
  const auto count = [&](address_mode mode) { return std::ranges::count(axes, mode); };
  const bool reads_floats = real_channel<Channel> || state.read == read_mode::normalized_float;
  if (state.filter == filter_mode::linear && !reads_floats)
    throw texture_error(CL_INVALID_VALUE, "a linear filter returns floats; ask for read_mode::normalized_float");

  cl_int status = CL_SUCCESS;
  holder<cl_sampler> sampler;
  const bool colored = state.border_color && count(address_mode::border) != 0;
  if (!colored && count(axes[0]) == 3) {
    sampler.reset(create_standard_sampler(context, state, &status));
  } else {
    const auto make = extended_sampler_maker(device, colored ? "a border colour" : "an addressing mode for each axis");
    std::array<std::uint32_t, 4> color{};
    for (std::size_t i = 0; colored && i < 4; ++i)
      color[i] = border_bits<Channel>((*state.border_color)[i], reads_floats);
    using Property = cl_sampler_properties_weft;
    // clang-format off
    const Property properties[] = {
        CL_SAMPLER_NORMALIZED_COORDS, state.normalized_coordinates,
        CL_SAMPLER_FILTER_MODE, static_cast<Property>(state.filter),
        CL_SAMPLER_ADDRESSING_MODE_X_WEFT, static_cast<Property>(axes[0]),
        CL_SAMPLER_ADDRESSING_MODE_Y_WEFT, static_cast<Property>(axes[1]),
        CL_SAMPLER_ADDRESSING_MODE_Z_WEFT, static_cast<Property>(axes[2]),
        colored ? Property{CL_SAMPLER_BORDER_COLOR_WEFT} : 0, reinterpret_cast<std::uintptr_t>(color.data()),
        0};
    // clang-format on
    sampler.reset(make(context, properties, &status));
  }
  check(status, "creating the texture's sampler");
  return sampler;
}

}  // namespace detail
}  // namespace weft
