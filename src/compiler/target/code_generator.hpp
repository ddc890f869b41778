#pragma once

#include <llvm/Support/CodeGen.h>

#include <string>

#include "support/target/host_cpu.hpp"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace weft::compiler {

// Without `optimize` the code is poor, but the time that it takes is linear. A machine is slow to make, so each is
// kept.
llvm::TargetMachine& targetMachineFor(const CpuTarget& cpu, bool optimize);

// An object file or its assembly. This leaves the module in no state for further use.
std::string generateCode(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType kind);

}  // namespace weft::compiler
