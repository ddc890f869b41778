#include "cli/typical_launch.hpp"

#include "core/error.hpp"
#include "core/image_format.hpp"
#include "core/settings.hpp"
#include "devices/cpu/client/compile.hpp"
#include "devices/cpu/client/requests.hpp"

namespace weft::cli {
namespace {

void bindTypicalArguments(VariantKey& key, const KernelInfo& kernel) {
  key.slack = true;
  key.disjointArguments = true;
  for (const ArgInfo& arg : kernel.args) {
    if (arg.kind == ArgKind::Sampler) key.boundWords.push_back(kSamplerAddressEdge | kSamplerNearest);
    if (arg.kind != ArgKind::Image) continue;
    const cl_image_format format =
        arg.isDepthImage ? cl_image_format{CL_DEPTH, CL_FLOAT} : cl_image_format{CL_RGBA, CL_UNORM_INT8};
    key.boundWords.push_back(parseImageFormat(&format, arg.imageType).word() | kImageCompact |
                             (settings().card ? kImageGpuFilter : 0));
  }
}

}  // namespace

CompiledVariant compileForTypicalLaunch(const cpu::CpuProgram& program, size_t kernel, Size3 localSize,
                                        WantedListings wanted) {
  const KernelInfo& info = program.kernels()[kernel];
  cpu::CpuKernel& code = program.kernelCode(kernel);
  if (localSize == Size3{}) localSize = info.requiredGroupSize;
  if (info.requiredGroupSize != Size3{} && localSize != info.requiredGroupSize)
    throw std::runtime_error(concat("kernel ", info.name, " requires the local size ", info.requiredGroupSize));
  if (localSize[0] * localSize[1] * localSize[2] > code.maxGroupSize())
    throw std::runtime_error(
        concat("kernel ", info.name, " allows at most ", code.maxGroupSize(), " work-items in a group"));
  // Groups that are rows suggest a kernel that ignores dimension 1, where lanes would seem to cost nothing.
  const Size3 globalSize = localSize == Size3{} ? Size3{1024, 1024, 1}
                           : localSize[1] == 1  ? Size3{localSize[0] * 1024, 1, localSize[2]}
                                                : Size3{localSize[0] * 64, localSize[1] * 16, localSize[2]};
  CompiledVariant compiled;
  std::vector<std::string> layoutChoices;
  code.settle({3, globalSize, {}, localSize}, info.localBytes, settings().threads,
              [&](VariantKey& key, bool /*generic*/) {
                bindTypicalArguments(key, info);
                VariantRequest request = cpu::makeVariantRequest(program.contents(), info, key);
                request.findsScatteredLines = wanted.remarks;
                request.showsIr = wanted.ir;
                request.showsAssembly = wanted.assembly;
                compiled = cpu::compileVariant(request).compiled;
                if (compiled.traits.lanes != key.lanes) layoutChoices = compiled.traits.choices;
                return &compiled.traits;
              });
  compiled.traits.choices.insert(compiled.traits.choices.begin(), layoutChoices.begin(), layoutChoices.end());
  return compiled;
}

}  // namespace weft::cli
