#include "devices/cpu/common/host_target.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include "core/settings.hpp"

namespace weft::cpu {
namespace {

using Features = llvm::StringMap<bool>;

// The features from which the code generator picks instructions unasked. Virtual machines often hide the others.
constexpr llvm::StringLiteral kSelectedPrefixes[] = {
    "sse", "ssse", "avx",  "fma",  "f16c", "bmi", "lzcnt", "popcnt", "movbe", "gfni", "xop",
    "tbm", "cx16", "sahf", "egpr", "ndd",  "nf",  "ccmp",  "cf",     "ppx",   "zu",   "push2pop2"};

Features featuresOf(llvm::StringRef cpu) {
  llvm::SmallVector<llvm::StringRef, 64> names;
  llvm::X86::getFeaturesForCPU(cpu, names);
  Features features;
  for (const llvm::StringRef name : names) {
    features[name] = true;
    llvm::X86::updateImpliedFeatures(name, true, features);
  }
  return features;
}

bool canRun(llvm::StringRef cpu, const Features& host) {
  if (llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) == llvm::X86::CK_None) return false;
  return llvm::none_of(featuresOf(cpu).keys(), [&](llvm::StringRef feature) {
    return !host.lookup(feature) &&
           llvm::any_of(kSelectedPrefixes, [&](llvm::StringRef prefix) { return feature.starts_with(prefix); });
  });
}

HostTarget describe(llvm::StringRef cpu, const Features& features) {
  std::vector<std::string> flags;
  for (const auto& [name, present] : features) flags.push_back((present ? "+" : "-") + name.str());
  llvm::sort(flags);
  const unsigned width = features.lookup("avx512f") ? 16 : features.lookup("avx2") ? 8 : 4;
  return {cpu.str(), llvm::join(flags, ","), width, features.lookup("fma")};
}

HostTarget chooseTarget() {
  const Features host = llvm::sys::getHostCPUFeatures();
  const std::string& requested = settings().cpu;
  if (!requested.empty() && canRun(requested, host)) return describe(requested, featuresOf(requested));

  llvm::StringRef name = llvm::sys::getHostCPUName();
  // An emulator may pose as a 32-bit model, for which LLVM makes no 64-bit code.
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None) name = "x86-64";
  if (!requested.empty()) {
    std::string good = "an LLVM CPU whose code this machine can run, such as";
    for (const char* level : {"x86-64-v4", "x86-64-v3", "x86-64-v2"})
      if (canRun(level, host)) good += std::string(" ") + level + ",";
    reportBadSetting("WEFT_CPU", requested, good + " x86-64", name);
  }
  return describe(name, host);
}

}  // namespace

const HostTarget& hostTarget() {
  static const HostTarget& target = *new HostTarget(chooseTarget());
  return target;
}

}  // namespace weft::cpu
