#pragma once

#include <array>
#include <cfloat>
#include <cstdint>
#include <optional>
#include <vector>

#include "abi/sampler_state.hpp"
#include "core/context.hpp"
#include "core/object.hpp"

namespace weft {

// What the application asks for, with the specification's defaults.
struct SamplerOptions {
  using Color = std::array<uint32_t, 4>;

  bool normalized = true;
  std::array<cl_addressing_mode, 3> addressing{CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP};
  cl_filter_mode filter = CL_FILTER_NEAREST;
  cl_filter_mode mipFilter = CL_FILTER_NEAREST;
  float lodMin = 0;
  float lodMax = FLT_MAX;
  std::optional<Color> borderColor;
};

// The options that give this state.
SamplerOptions optionsOf(const SamplerState& state);

class Sampler final : public Object, public _cl_sampler {
 public:
  // Fails with CL_INVALID_VALUE for unknown modes, or modes that do not go together.
  Sampler(Context& context, const SamplerOptions& options, std::vector<cl_sampler_properties> properties = {});

  Context& context() const { return *context_; }
  const SamplerOptions& options() const { return options_; }
  // The list that it was made with, if any.
  const std::vector<cl_sampler_properties>& properties() const { return properties_; }
  // What a kernel's argument slot holds.
  const SamplerState& state() const { return state_; }

 private:
  Ref<Context> context_;
  SamplerOptions options_;
  SamplerState state_;
  std::vector<cl_sampler_properties> properties_;
};

}  // namespace weft
