#include "core/sampler.hpp"

#include <CL/cl_weft.h>

#include <bit>
#include <cstring>
#include <span>

#include "core/api/api_call.hpp"
#include "core/api/checks.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/query.hpp"

namespace weft::api {
namespace {

bool parseBool(cl_ulong value) {
  if (value != CL_TRUE && value != CL_FALSE)
    fail(CL_INVALID_VALUE, "normalized coordinates are CL_TRUE or CL_FALSE, not ", value);
  return value == CL_TRUE;
}

cl_uint parseMode(cl_ulong value) {
  if (value > UINT32_MAX) fail(CL_INVALID_VALUE, Hex{value}, " is not an addressing or filter mode");
  return value;
}

// A property's slot holds a float's bits in its low half.
float parseLod(cl_ulong value) { return std::bit_cast<float>(static_cast<uint32_t>(value)); }

SamplerOptions::Color parseColor(cl_ulong address) {
  if (address == 0) fail(CL_INVALID_VALUE, "CL_SAMPLER_BORDER_COLOR_WEFT is null; give the address of four components");
  SamplerOptions::Color color;
  std::memcpy(color.data(), std::bit_cast<const void*>(address), sizeof color);
  return color;
}

SamplerOptions parseProperties(const cl_ulong* properties) {
  SamplerOptions options;
  std::array<std::optional<cl_addressing_mode>, 3> byAxis;
  for (const cl_ulong* entry = properties; entry && *entry != 0; entry += 2) {
    const cl_ulong name = entry[0];
    const cl_ulong value = entry[1];
    for (const cl_ulong* earlier = properties; earlier != entry; earlier += 2)
      if (*earlier == name) fail(CL_INVALID_VALUE, "the sampler property ", Hex{name}, " is given twice");
    switch (name) {
      case CL_SAMPLER_NORMALIZED_COORDS: options.normalized = parseBool(value); break;
      case CL_SAMPLER_ADDRESSING_MODE: options.addressing.fill(parseMode(value)); break;
      case CL_SAMPLER_FILTER_MODE: options.filter = parseMode(value); break;
      case CL_SAMPLER_MIP_FILTER_MODE_KHR: options.mipFilter = parseMode(value); break;
      case CL_SAMPLER_LOD_MIN_KHR: options.lodMin = parseLod(value); break;
      case CL_SAMPLER_LOD_MAX_KHR: options.lodMax = parseLod(value); break;
      case CL_SAMPLER_ADDRESSING_MODE_X_WEFT: byAxis[0] = parseMode(value); break;
      case CL_SAMPLER_ADDRESSING_MODE_Y_WEFT: byAxis[1] = parseMode(value); break;
      case CL_SAMPLER_ADDRESSING_MODE_Z_WEFT: byAxis[2] = parseMode(value); break;
      case CL_SAMPLER_BORDER_COLOR_WEFT: options.borderColor = parseColor(value); break;
      default: fail(CL_INVALID_VALUE, Hex{name}, " is not a sampler property");
    }
  }
  for (unsigned axis = 0; axis < 3; ++axis) options.addressing[axis] = byAxis[axis].value_or(options.addressing[axis]);
  return options;
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_sampler {
    Context& owner = call.reportTo(checked<Context>(context));
    const SamplerOptions options{parseBool(normalized), {addressing, addressing, addressing}, filter};
    return makeRef<Sampler>(owner, options).detach();
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retainCall<Sampler>(sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return releaseCall<Sampler>(sampler); }

template <unsigned kAxis>
constexpr auto addressingQuery(cl_uint parameter) {
  return query<cl_addressing_mode>(parameter, [](const Sampler& s) { return s.options().addressing[kAxis]; });
}

std::span<const uint32_t> borderColor(const Sampler& sampler) {
  const auto& color = sampler.options().borderColor;
  return color ? std::span<const uint32_t>(*color) : std::span<const uint32_t>();
}

constexpr Query<Sampler> kSamplerQueries[] = {
    query<cl_uint>(CL_SAMPLER_REFERENCE_COUNT, [](const Sampler& s) { return s.userRefs.load(); }),
    query<cl_context>(CL_SAMPLER_CONTEXT, [](const Sampler& s) { return s.context().handle(); }),
    query<cl_bool>(CL_SAMPLER_NORMALIZED_COORDS, [](const Sampler& s) { return s.options().normalized; }),
    addressingQuery<0>(CL_SAMPLER_ADDRESSING_MODE),
    query<cl_filter_mode>(CL_SAMPLER_FILTER_MODE, [](const Sampler& s) { return s.options().filter; }),
    query<cl_filter_mode>(CL_SAMPLER_MIP_FILTER_MODE_KHR, [](const Sampler& s) { return s.options().mipFilter; }),
    query<cl_float>(CL_SAMPLER_LOD_MIN_KHR, [](const Sampler& s) { return s.options().lodMin; }),
    query<cl_float>(CL_SAMPLER_LOD_MAX_KHR, [](const Sampler& s) { return s.options().lodMax; }),
    query<std::vector<cl_sampler_properties>>(CL_SAMPLER_PROPERTIES, [](const Sampler& s) { return s.properties(); }),
    addressingQuery<0>(CL_SAMPLER_ADDRESSING_MODE_X_WEFT),
    addressingQuery<1>(CL_SAMPLER_ADDRESSING_MODE_Y_WEFT),
    addressingQuery<2>(CL_SAMPLER_ADDRESSING_MODE_Z_WEFT),
    query<std::span<const uint32_t>>(CL_SAMPLER_BORDER_COLOR_WEFT, [](const Sampler& s) { return borderColor(s); }),
};

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    answer(kSamplerQueries, call.reportTo(checked<Sampler>(sampler)), parameter, {size, value, sizeReturned});
  });
}

}  // namespace

cl_sampler clCreateSamplerWithPropertiesWEFT(cl_context context, const cl_ulong* properties, cl_int* status) {
  return apiCall(status, [&](Call& call) -> cl_sampler {
    Context& owner = call.reportTo(checked<Context>(context));
    const SamplerOptions options = parseProperties(properties);
    return makeRef<Sampler>(owner, options, copyOfProperties(properties)).detach();
  });
}

void addSamplerCalls(cl_icd_dispatch& table) {
  table.clCreateSampler = clCreateSampler;
  table.clCreateSamplerWithProperties = clCreateSamplerWithPropertiesWEFT;
  table.clRetainSampler = clRetainSampler;
  table.clReleaseSampler = clReleaseSampler;
  table.clGetSamplerInfo = clGetSamplerInfo;
}

}  // namespace weft::api
