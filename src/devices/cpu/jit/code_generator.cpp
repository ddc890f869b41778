#include "devices/cpu/jit/code_generator.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>
#include <vector>

#include "devices/cpu/common/host_target.hpp"

namespace weft::cpu {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

std::unique_ptr<llvm::TargetMachine> makeTarget(llvm::CodeGenOptLevel level) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  const llvm::Triple triple(kTriple);
  std::string unused;
  return std::unique_ptr<llvm::TargetMachine>(llvm::TargetRegistry::lookupTarget(triple, unused)
                                                  ->createTargetMachine(triple, hostTarget().cpu, hostTarget().features,
                                                                        llvm::TargetOptions(), llvm::Reloc::PIC_,
                                                                        llvm::CodeModel::Small, level));
}

class TargetPool {
 public:
  std::unique_ptr<llvm::TargetMachine> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return makeTarget(llvm::CodeGenOptLevel::Default);
    }
    std::unique_ptr<llvm::TargetMachine> target = std::move(idle_.back());
    idle_.pop_back();
    return target;
  }

  void giveBack(std::unique_ptr<llvm::TargetMachine> target) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(target));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<llvm::TargetMachine>> idle_;
};

TargetPool& pool() {
  static TargetPool& pool = *new TargetPool;
  return pool;
}

}  // namespace

CodeGenerator::CodeGenerator(bool optimize)
    : target_(optimize ? pool().take() : makeTarget(llvm::CodeGenOptLevel::None)) {}

CodeGenerator::~CodeGenerator() {
  if (target_->getOptLevel() != llvm::CodeGenOptLevel::None) pool().giveBack(std::move(target_));
}

llvm::Expected<std::string> CodeGenerator::emit(llvm::Module& module, llvm::CodeGenFileType kind) const {
  // The passes may not turn code into calls to a C library that kernels cannot reach.
  llvm::TargetLibraryInfoImpl library(target_->getTargetTriple());
  library.disableAllFunctions();

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(library));
  if (target_->addPassesToEmitFile(passes, stream, nullptr, kind))
    return llvm::createStringError("LLVM cannot generate code for " + hostTarget().cpu);
  passes.run(module);
  return bytes.str().str();
}

}  // namespace weft::cpu
