#include "support/target/host_cpu.hpp"

#include <cpuid.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <array>

namespace weft {
namespace {

constexpr uint32_t kAmdPciId = 0x1022;
constexpr uint32_t kIntelPciId = 0x8086;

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

CpuTarget describe(llvm::StringRef cpu, const Features& features) {
  std::vector<std::string> flags;
  for (const auto& [name, present] : features) flags.push_back((present ? "+" : "-") + name.str());
  llvm::sort(flags);
  const unsigned width = features.lookup("avx512f") ? 16 : features.lookup("avx2") ? 8 : 4;
  return {cpu.str(), llvm::join(flags, ","), width, features.lookup("fma")};
}

}  // namespace

CpuTarget describeHostCpu() {
  llvm::StringRef name = llvm::sys::getHostCPUName();
  // An emulator may pose as a 32-bit model, for which LLVM makes no 64-bit code.
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None) name = "x86-64";
  return describe(name, llvm::sys::getHostCPUFeatures());
}

std::optional<CpuTarget> describeRunnableCpu(const std::string& name) {
  if (!canRun(name, llvm::sys::getHostCPUFeatures())) return std::nullopt;
  return describe(name, featuresOf(name));
}

std::vector<std::string> cpuLevels() { return {"x86-64-v4", "x86-64-v3", "x86-64-v2", "x86-64"}; }

std::string hostBrandName() {
  constexpr unsigned kFirstLeaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* part = &words[4 * leaf];
    __get_cpuid(kFirstLeaf + leaf, part, part + 1, part + 2, part + 3);
  }
  const llvm::StringRef name = llvm::StringRef(reinterpret_cast<const char*>(words.data())).trim();
  return name.empty() ? "x86-64 CPU" : name.str();
}

uint32_t hostVendorId() { return __builtin_cpu_is("amd") ? kAmdPciId : kIntelPciId; }

}  // namespace weft
