#pragma once

#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>

#include "core/kernel_info.hpp"
#include "devices/cpu/check/check_tables.hpp"
#include "devices/cpu/common/variant_key.hpp"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace weft::cpu {

// What a launch must know about lowered code.
struct LoweredKernel {
  unsigned width = 1;
  bool paired = false;       // the width is that of two registers
  unsigned serialLoops = 0;  // loops that run lane by lane
  std::string narrowReason;  // why the width is 1 whatever the key's, if it is
  // WorkContext::scratch needs this many bytes for each gang (one vector of work-items) that is alive at once:
  // every gang of the group if the kernel has barriers, else one.
  uint64_t scratchBytesPerGang = 0;
  bool hasBarriers = false;
  uint64_t localAlignment = 1;  // of WorkContext::localMemory
  // A work-item may wait for another. Such code is right only under VariantKey::groupBoxes.
  bool waits = false;
  bool hasLoops = true;  // of its own, besides those over its work-items
  CheckTables checkTables;
};

struct LoweringOptions {
  bool optimize = true;         // false under -cl-opt-disable
  bool plain = false;           // see plain_code.hpp; `optimize` must be false, and the width 1
  bool verifyEachPass = false;  // the result is always verified
  bool keepLines = false;       // instructions keep their source lines, which slows every pass
};

// Turns a linked spir64 program into a module for `target` that defines kEntrySymbol, ready for code generation.
llvm::Expected<LoweredKernel> lowerKernel(llvm::Module& module, const KernelInfo& kernel, const VariantKey& key,
                                          llvm::TargetMachine& target, const LoweringOptions& options);

}  // namespace weft::cpu
