#include "compiler/target/code_generator.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

#include "compiler/target/target.hpp"

namespace weft::compiler {

using namespace llvm;

namespace {

// In constants times blocks. This many take the register allocator some tens of milliseconds.
constexpr uint64_t kMaxHoistedSpan = 1 << 17;

// The code generator hoists the load of every constant out of the work-item loop, however many there are. Each is then
// live in every block, until the register allocator has put it back where it was.
bool hasTooManyConstantsToHoist(const Function& function) {
  SmallPtrSet<const Value*, 32> constants;
  for (const Instruction& instruction : instructions(function))
    for (const Value* operand : instruction.operand_values())
      if (isa<Constant>(operand) && (operand->getType()->isVectorTy() || operand->getType()->isFloatingPointTy()))
        constants.insert(operand);
  return uint64_t{constants.size()} * function.size() > kMaxHoistedSpan;
}

// LLVM's own switch for leaving a pass out holds for the whole process.
class CodePasses final : public legacy::PassManager {
 public:
  explicit CodePasses(Module& module) {
    if (any_of(module, hasTooManyConstantsToHoist)) skipped_.push_back(&EarlyMachineLICMID);
  }

  void add(Pass* pass) override {
    std::unique_ptr<Pass> owned(pass);
    if (!is_contained(skipped_, pass->getPassID())) PassManager::add(owned.release());
  }

 private:
  // Scheduling again after register allocation gains nothing on a CPU that runs out of order.
  SmallVector<AnalysisID, 2> skipped_{&PostRASchedulerID};
};

}  // namespace

TargetMachine& targetMachineFor(const CpuTarget& cpu, bool optimize) {
  static const Triple triple = registerBackEnd();
  static std::map<std::tuple<std::string, std::string, bool>, std::unique_ptr<TargetMachine>> machines;
  std::unique_ptr<TargetMachine>& machine = machines[{cpu.name, cpu.features, optimize}];
  if (machine) return *machine;
  std::string unused;
  machine.reset(TargetRegistry::lookupTarget(triple, unused)
                    ->createTargetMachine(triple, cpu.name, cpu.features, TargetOptions(), Reloc::PIC_,
                                          CodeModel::Small,
                                          optimize ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
  machine->setGlobalISel(false);  // some back ends prefer it for unoptimised code, and it takes few kinds of vector
  return *machine;
}

std::string generateCode(Module& module, TargetMachine& machine, CodeGenFileType kind) {
  // The passes may not turn code into calls to a C library that kernels cannot reach.
  TargetLibraryInfoImpl library(machine.getTargetTriple());
  library.disableAllFunctions();
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  CodePasses passes(module);
  passes.add(new TargetLibraryInfoWrapperPass(library));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, kind))
    reportFatalInternalError("LLVM cannot generate code for " + machine.getTargetCPU());
  passes.run(module);
  return bytes.str().str();
}

}  // namespace weft::compiler
