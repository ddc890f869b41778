#include "abi/consistency.hpp"

#include <algorithm>
#include <bit>

#include "abi/device_limits.hpp"
#include "abi/image_view.hpp"
#include "abi/program_limits.hpp"
#include "abi/sampler_state.hpp"

namespace weft {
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
         kernel.localBytes <= kMaxLocalBytes && (group == Size3{} || std::ranges::min(group) > 0) &&
         (kernel.requiredSubGroupSize == 0 || std::ranges::count(kSubGroupSizes, kernel.requiredSubGroupSize) != 0);
}

bool isConsistentBlock(const ProgramVariables& block) {
  return block.bytes <= kMaxProgramVariableBytes && block.initial.size() <= block.bytes &&
         std::ranges::all_of(block.pointers,
                             [&](const ProgramVariables::Pointer& pointer) {
                               return pointer.offset < block.bytes && block.bytes - pointer.offset >= sizeof(uint64_t);
                             }) &&
         std::ranges::all_of(block.named, [&](const ProgramVariables::Named& variable) {
           return variable.offset <= block.bytes && variable.bytes <= block.bytes - variable.offset;
         });
}

bool isConsistentImage(const CodeImage& image) {
  const uint64_t size = image.bytes.size();
  return image.entry < image.executableBytes && image.executableBytes <= size &&
         image.executableBytes % CodeImage::kPageBytes == 0 &&
         std::ranges::all_of(
             image.pointers,
             [&](const CodeImage::Pointer& pointer) { return pointer.offset <= size - sizeof(uint64_t); });
}

}  // namespace

bool isConsistent(const CompiledVariant& variant, const VariantKey& key) {
  constexpr uint64_t kMaxGangBytes = uint64_t{1} << 30;
  const VariantTraits& traits = variant.traits;
  if (variant.image.bytes.empty() && !traits.coverage.frames.empty() && traits.lanes == key.lanes)
    return true;  // only a list
  if (traits.lanes != key.lanes) return traits.lanes.dimension < 3 && key.offeredWidths[traits.lanes.number()] != 0;
  return isConsistentImage(variant.image) && traits.width >= 1 && traits.width <= key.width &&
         std::has_single_bit(traits.localAlignment) && traits.localAlignment <= kMaxGangBytes &&
         traits.scratchBytesPerGang <= kMaxGangBytes && traits.stackBytes <= kMaxGangBytes;
}

bool isConsistent(const ProgramContents& contents) {
  const CompiledUnits& compiled = contents.compiled;
  return isConsistentBlock(compiled.variables) && !contents.units.empty() && !compiled.shards.empty() &&
         std::ranges::none_of(compiled.shards, &std::string::empty) &&
         (contents.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE || compiled.kernels.empty()) &&
         std::ranges::all_of(compiled.kernels, [&](const KernelInfo& kernel) {
           return kernel.shard < compiled.shards.size() && isConsistentKernel(kernel);
         });
}

}  // namespace weft
