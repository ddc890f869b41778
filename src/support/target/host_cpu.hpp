// The machine's CPU, and the CPUs whose code it can run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft {

// A CPU to make code for.
struct CpuTarget {
  std::string name;          // LLVM's
  std::string features;      // as LLVM takes them: "+present,-absent"
  uint32_t vectorWidth = 4;  // the floats that one register holds
  bool hasFma = false;
};

CpuTarget describeHostCpu();
// Nothing if LLVM knows no such CPU, or this machine cannot run its code.
std::optional<CpuTarget> describeRunnableCpu(const std::string& name);
// CPUs that stand for the architecture's generations, newest first.
std::vector<std::string> cpuLevels();

std::string hostBrandName();
uint32_t hostVendorId();  // on the PCI bus

}  // namespace weft
