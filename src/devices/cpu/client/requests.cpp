#include "devices/cpu/client/requests.hpp"

#include <boost/algorithm/string/join.hpp>

#include "abi/program_limits.hpp"
#include "core/observer.hpp"
#include "core/settings.hpp"

namespace weft::cpu {
namespace {

CpuTarget chooseCpu() {
  const std::string& requested = settings().cpu;
  if (requested.empty()) return describeHostCpu();
  if (std::optional<CpuTarget> cpu = describeRunnableCpu(requested)) return std::move(*cpu);
  CpuTarget host = describeHostCpu();
  std::vector<std::string> levels = cpuLevels();
  std::erase_if(levels, [](const std::string& level) { return !describeRunnableCpu(level); });
  reportBadSetting("WEFT_CPU", requested,
                   "an LLVM CPU whose code this machine can run, such as " + boost::join(levels, ", "), host.name);
  return host;
}

}  // namespace

const CpuTarget& targetCpu() {
  static const CpuTarget cpu = chooseCpu();
  return cpu;
}

ProgramRequest makeProgramRequest(cl_program_binary_type type, std::vector<ProgramContents> inputs) {
  const DeviceLimits& limits = settings().limits;
  ProgramRequest request{
      .type = type,
      .inputs = std::move(inputs),
      .device = settings().version,
      .maxLocalBytes = limits.localBytes,
      .maxConstantBytes = limits.boundsConstants() ? limits.constantBytes : kMaxProgramConstantBytes};
  if (answersAsGpu()) {
    request.warps = Warps::WhereTheyMatter;
    request.cpu = targetCpu();
  }
  notify(&Observer::adjustProgramRequest, request);
  return request;
}

VariantRequest makeVariantRequest(const ProgramContents& program, const KernelInfo& kernel, const VariantKey& key) {
  VariantRequest request{.bitcode = program.compiled.shards[kernel.shard],
                         .kernel = kernel,
                         .key = key,
                         .cpu = targetCpu(),
                         .preset = program.compiled.optimize ? Preset::Vectorized : Preset::Unoptimized,
                         .tuning = settings().tuning,
                         .verifiesEachPass = settings().verify,
                         .showsIr = settings().logIr,
                         .showsAssembly = settings().logAsm,
                         .imitatesCard = settings().card != nullptr};
  notify(&Observer::adjustVariantRequest, request, program);
  return request;
}

}  // namespace weft::cpu
