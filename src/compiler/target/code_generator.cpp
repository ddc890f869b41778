#include "compiler/target/code_generator.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

#include "compiler/target/target.hpp"

namespace weft::compiler {

using namespace llvm;

TargetMachine& targetMachineFor(const CpuTarget& cpu, bool optimize) {
  static const Triple triple = registerBackEnd();
  static std::map<std::tuple<std::string, std::string, bool>, std::unique_ptr<TargetMachine>> machines;
  std::unique_ptr<TargetMachine>& machine = machines[{cpu.name, cpu.features, optimize}];
  if (std::string unused; !machine)
    machine.reset(TargetRegistry::lookupTarget(triple, unused)
                      ->createTargetMachine(triple, cpu.name, cpu.features, TargetOptions(), Reloc::PIC_,
                                            CodeModel::Small,
                                            optimize ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
  return *machine;
}

std::string generateCode(Module& module, TargetMachine& machine, CodeGenFileType kind) {
  // The passes may not turn code into calls to a C library that kernels cannot reach.
  TargetLibraryInfoImpl library(machine.getTargetTriple());
  library.disableAllFunctions();
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(library));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, kind))
    reportFatalInternalError("LLVM cannot generate code for " + machine.getTargetCPU());
  passes.run(module);
  return bytes.str().str();
}

}  // namespace weft::compiler
