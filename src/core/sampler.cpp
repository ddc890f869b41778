#include "core/sampler.hpp"

#include <cmath>

namespace weft {
namespace {

struct AddressingMode {
  cl_addressing_mode id;
  const char* name;
  uint32_t bits;
  bool repeats;
};

constexpr AddressingMode kAddressingModes[] = {
    {CL_ADDRESS_NONE, "CL_ADDRESS_NONE", kSamplerAddressNone, false},
    {CL_ADDRESS_CLAMP_TO_EDGE, "CL_ADDRESS_CLAMP_TO_EDGE", kSamplerAddressEdge, false},
    {CL_ADDRESS_CLAMP, "CL_ADDRESS_CLAMP", kSamplerAddressBorder, false},
    {CL_ADDRESS_REPEAT, "CL_ADDRESS_REPEAT", kSamplerAddressRepeat, true},
    {CL_ADDRESS_MIRRORED_REPEAT, "CL_ADDRESS_MIRRORED_REPEAT", kSamplerAddressMirror, true},
};

uint32_t addressingBits(cl_addressing_mode id, bool normalized) {
  for (const AddressingMode& mode : kAddressingModes) {
    if (mode.id != id) continue;
    if (mode.repeats && !normalized)
      fail(CL_INVALID_VALUE, mode.name, " needs normalized coordinates; pass CL_TRUE or clamp");
    return mode.bits;
  }
  fail(CL_INVALID_VALUE, Hex{id}, " is not an addressing mode; pass a CL_ADDRESS_* value");
}

bool isLinear(cl_filter_mode filter) {
  if (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR)
    fail(CL_INVALID_VALUE, Hex{filter}, " is not a filter mode; pass CL_FILTER_NEAREST or CL_FILTER_LINEAR");
  return filter == CL_FILTER_LINEAR;
}

SamplerState makeState(const SamplerOptions& options) {
  const uint32_t alongX = addressingBits(options.addressing[0], options.normalized);
  uint32_t word = alongX | (isLinear(options.filter) ? kSamplerLinear : kSamplerNearest);
  for (unsigned axis = 1; axis < 3; ++axis)
    word |= (addressingBits(options.addressing[axis], options.normalized) ^ alongX) << (axis * kSamplerAxisShift);
  if (options.normalized) word |= kSamplerNormalized;
  if (options.borderColor) word |= kSamplerHasBorderColor;
  if (isLinear(options.mipFilter)) word |= kSamplerMipLinear;

  if (!std::islessequal(options.lodMin, options.lodMax))
    fail(CL_INVALID_VALUE, "CL_SAMPLER_LOD_MIN_KHR must be a number no greater than CL_SAMPLER_LOD_MAX_KHR");
  if (options.lodMin > 0 || options.lodMax < FLT_MAX) word |= kSamplerHasLodRange;
  return {word, options.lodMin, options.lodMax, options.borderColor.value_or(SamplerOptions::Color{})};
}

}  // namespace

SamplerOptions optionsOf(const SamplerState& state) {
  const auto filter = [&](uint32_t bit) -> cl_filter_mode {
    return state.word & bit ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
  };
  SamplerOptions options{(state.word & kSamplerNormalized) != 0,
                         {},
                         filter(kSamplerLinear),
                         filter(kSamplerMipLinear),
                         state.lodMin,
                         state.lodMax};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint32_t bits = axis == 0 ? state.word : state.word ^ (state.word >> (axis * kSamplerAxisShift));
    for (const AddressingMode& mode : kAddressingModes)
      if (mode.bits == (bits & kSamplerAddressMask)) options.addressing[axis] = mode.id;
  }
  if (state.word & kSamplerHasBorderColor) options.borderColor = state.borderColor;
  return options;
}

Sampler::Sampler(Context& context, const SamplerOptions& options, std::vector<cl_sampler_properties> properties)
    : context_(&context), options_(options), state_(makeState(options)), properties_(std::move(properties)) {
  context.requireImageSupport();
}

}  // namespace weft
