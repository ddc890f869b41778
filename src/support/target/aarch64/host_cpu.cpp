#include "support/target/host_cpu.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>
#include <sys/auxv.h>
#include <unistd.h>

namespace weft {
namespace {

namespace arm = llvm::AArch64;

constexpr uint32_t kArmPciId = 0x13b5;

struct Extension {
  const char* feature;
  arm::ArchExtKind kind;
  unsigned long capabilities;  // as Linux reports it
};

// All that kernels use beyond ARMv8.0. Linux knows which of them every core has, and the CPU's name may promise more.
constexpr Extension kExtensions[] = {{"lse", arm::AEK_LSE, HWCAP_ATOMICS},
                                     {"fullfp16", arm::AEK_FP16, HWCAP_FPHP | HWCAP_ASIMDHP},
                                     {"dotprod", arm::AEK_DOTPROD, HWCAP_ASIMDDP}};

bool hostHas(const Extension& extension) {
  return (getauxval(AT_HWCAP) & extension.capabilities) == extension.capabilities;
}

CpuTarget describe(llvm::StringRef cpu, llvm::function_ref<bool(const Extension&)> has) {
  std::string features = "+neon";
  for (const Extension& extension : kExtensions) (features += has(extension) ? ",+" : ",-") += extension.feature;
  return {cpu.str(), features, /*vectorWidth=*/4, /*hasFma=*/true};
}

}  // namespace

// LLVM would complain on standard error of a missing /proc.
CpuTarget describeHostCpu() {
  return describe(access("/proc/cpuinfo", R_OK) == 0 ? llvm::sys::getHostCPUName() : "generic", hostHas);
}

std::optional<CpuTarget> describeRunnableCpu(const std::string& name) {
  const std::optional<arm::CpuInfo> cpu = arm::parseCpu(name);
  if (!cpu) return std::nullopt;
  arm::ExtensionSet implied;
  implied.addCPUDefaults(*cpu);
  const auto has = [&](const Extension& extension) { return implied.Enabled.test(extension.kind); };
  if (llvm::any_of(kExtensions, [&](const Extension& extension) { return has(extension) && !hostHas(extension); }))
    return std::nullopt;
  return describe(name, has);
}

std::vector<std::string> cpuLevels() { return {"neoverse-n1", "generic"}; }

std::string hostBrandName() { return "AArch64 CPU"; }

uint32_t hostVendorId() { return kArmPciId; }

}  // namespace weft
