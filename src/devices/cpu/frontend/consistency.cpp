#include "devices/cpu/frontend/consistency.hpp"

#include <algorithm>

#include "core/image_view.hpp"
#include "core/limits.hpp"
#include "core/sampler_state.hpp"
#include "devices/cpu/frontend/limits.hpp"

namespace weft::cpu {
namespace {

bool hasSizeOfItsKind(const ArgInfo& arg) {
  switch (arg.kind) {
    case ArgKind::Value: return true;
    case ArgKind::Buffer: return arg.size == sizeof(void*);
    case ArgKind::Local: return arg.size == sizeof(uint64_t);
    case ArgKind::Image: return arg.size == sizeof(ImageView);
    case ArgKind::Sampler: return arg.size == sizeof(SamplerState);
  }
  return false;
}

bool isConsistentKernel(const KernelInfo& kernel) {
  uint64_t end = 0;
  for (const ArgInfo& arg : kernel.args) {
    if (arg.offset < end || !hasSizeOfItsKind(arg)) return false;
    end = uint64_t{arg.offset} + arg.size;
  }
  const Size3& group = kernel.requiredGroupSize;
  return end == kernel.argumentBytes && end <= kMaxPrivateBytes && kernel.privateBytes <= kMaxInlinedPrivateBytes &&
         kernel.localBytes <= kMaxLocalBytes && (group == Size3{} || std::ranges::min(group) > 0);
}

}  // namespace

bool isConsistent(const ProgramContents& contents) {
  const CompiledUnits& compiled = contents.compiled;
  return !contents.units.empty() && !compiled.bitcode.empty() &&
         (contents.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE || compiled.kernels.empty()) &&
         std::ranges::all_of(compiled.kernels, isConsistentKernel);
}

}  // namespace weft::cpu
