#include "devices/cpu/frontend/check_executable.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "core/settings.hpp"
#include "devices/cpu/frontend/describe_kernel.hpp"
#include "devices/cpu/frontend/limits.hpp"
#include "devices/cpu/passes/address_spaces.hpp"
#include "devices/cpu/passes/builtin_library.hpp"

namespace weft::cpu {
namespace {

// Clang's own __builtin_* functions can name these, which end the process or need a C library.
constexpr llvm::StringLiteral kRefusedIntrinsics[] = {
    "trap",   "debugtrap", "sin",   "cos",    "tan",           "asin",         "acos",  "atan",
    "atan2",  "sinh",      "cosh",  "tanh",   "sincos",        "exp",          "exp2",  "exp10",
    "log",    "log2",      "log10", "pow",    "powi",          "ldexp",        "frexp", "modf",
    "lround", "llround",   "lrint", "llrint", "returnaddress", "frameaddress", "eh"};

std::string sourceName(const llvm::GlobalValue& value) {
  llvm::StringRef name = value.getName();
  name.consume_front("__clang_ocl_kern_imp_");
  return "'" + llvm::demangle(name) + "'";
}

class Checker {
 public:
  Checker(const llvm::Module& module, std::string& log) : module_(module), log_(log) {}

  std::optional<std::vector<KernelInfo>> check() {
    checkVariables();
    for (const llvm::Function& function : module_)
      for (const llvm::Instruction& inst : llvm::instructions(function)) checkInstruction(inst);

    const CallGraph graph(module_);
    for (const llvm::CallBase* call : graph.recursiveCalls())
      refuse(*call, "this call to " + sourceName(*calleeOf(*call)) + " is recursive, which OpenCL C forbids");

    std::vector<KernelInfo> kernels;
    for (const llvm::Function& function : module_) {
      if (function.isDeclaration() || function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
      kernels.push_back(describeKernel(function, graph.summary(function)));
      checkLimits(function, kernels.back(), graph.summary(function));
    }
    if (failed_) return std::nullopt;
    return kernels;
  }

 private:
  void refuse(const llvm::Twine& place, const llvm::Twine& problem) {
    log_ += (place + "error: " + problem + "\n").str();
    failed_ = true;
  }

  void refuse(const llvm::Instruction& inst, const llvm::Twine& problem) {
    const llvm::DILocation* place = inst.getDebugLoc();
    if (!place) return refuse(*inst.getFunction(), problem);
    refuse(place->getFilename() + ":" + llvm::Twine(place->getLine()) + ":" + llvm::Twine(place->getColumn()) + ": ",
           problem);
  }

  void refuse(const llvm::Function& function, const llvm::Twine& problem) {
    const llvm::DISubprogram* place = function.getSubprogram();
    refuse(place ? (place->getFilename() + ":" + llvm::Twine(place->getLine()) + ": ").str() : "", problem);
  }

  void checkVariables() {
    if (!module_.getModuleInlineAsm().empty()) refuse("", "OpenCL C has no inline assembly");
    uint64_t constantBytes = 0;
    for (const llvm::GlobalVariable& variable : module_.globals()) {
      if (variable.isDeclaration()) {
        if (!variable.use_empty()) refuse("", "variable " + sourceName(variable) + " is used but never defined");
      } else if (variable.getAddressSpace() != kLocalSpace) {
        constantBytes = llvm::SaturatingAdd(
            constantBytes, module_.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue());
      }
    }
    const DeviceLimits& limits = settings().limits;
    const uint64_t limit = limits.boundsConstants() ? limits.constantBytes : kMaxProgramConstantBytes;
    if (constantBytes > limit)
      refuse("", "the program has " + llvm::Twine(constantBytes) + " bytes of constant data; the limit is " +
                     llvm::Twine(limit));
  }

  void checkInstruction(const llvm::Instruction& inst) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&inst)) return checkCall(*call);
    if (llvm::isa<llvm::IndirectBrInst>(inst)) return refuse(inst, "OpenCL C has no computed goto");
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&inst); variable && !variable->isStaticAlloca())
      refuse(inst, "the size of private memory must be known when the program is built");
  }

  void checkCall(const llvm::CallBase& call) {
    if (call.isInlineAsm()) return refuse(call, "OpenCL C has no inline assembly");
    const llvm::Function* callee = calleeOf(call);
    if (!callee) return refuse(call, "OpenCL C has no function pointers");
    if (callee->getFunctionType() != call.getFunctionType())
      return refuse(call, "this call to " + sourceName(*callee) + " does not match the function's definition");
    if (!callee->isDeclaration() || !checkedDeclarations_.insert(callee).second) return;

    if (callee->isIntrinsic()) {
      const llvm::StringRef name = callee->getName().split('.').second.split('.').first;
      if (llvm::is_contained(kRefusedIntrinsics, name))
        refuse(call, "Clang's __builtin_" + name + " is not part of OpenCL C");
    } else if (!isBuiltin(callee->getName())) {
      refuse(call, "function " + sourceName(*callee) + " is called but never defined");
    }
  }

  void checkLimits(const llvm::Function& function, const KernelInfo& kernel, const FunctionSummary& summary) {
    const auto require = [&](uint64_t amount, uint64_t limit, const char* unit) {
      if (amount > limit)
        refuse(function, "kernel '" + kernel.name + "' has " + llvm::Twine(amount) + " " + unit + "; the limit is " +
                             llvm::Twine(limit));
    };
    require(kernel.localBytes, settings().limits.localBytes, "bytes of local memory");
    require(std::max<uint64_t>(kernel.privateBytes, kernel.argumentBytes), kMaxPrivateBytes, "bytes of private memory");
    require(summary.instructions, kMaxInstructions, "instructions once its calls are inlined");
  }

  const llvm::Module& module_;
  std::string& log_;
  llvm::DenseSet<const llvm::Function*> checkedDeclarations_;
  bool failed_ = false;
};

}  // namespace

std::optional<std::vector<KernelInfo>> checkExecutable(const llvm::Module& module, std::string& log) {
  return Checker(module, log).check();
}

}  // namespace weft::cpu
