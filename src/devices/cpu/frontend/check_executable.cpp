#include "devices/cpu/frontend/check_executable.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include "core/settings.hpp"
#include "devices/cpu/common/address_spaces.hpp"
#include "devices/cpu/frontend/describe_kernel.hpp"
#include "devices/cpu/frontend/limits.hpp"
#include "devices/cpu/frontend/undefined_symbols.hpp"

namespace weft::cpu {
namespace {

// Clang's __builtin_* functions and asm labels can name any of LLVM's intrinsics, and many of those end the process,
// change the CPU's mode or need a C library. These only compute.
constexpr llvm::StringLiteral kAllowedIntrinsics =
    " abs annotation arithmetic assume bitreverse bswap canonicalize ceil convert copysign ctlz ctpop cttz expect fabs "
    "floor fma fmuladd fptosi fptoui fshl fshr is maximum maximumnum maxnum memcpy memmove memset minimum minimumnum "
    "minnum "
    "nearbyint objectsize prefetch ptr ptrmask readcyclecounter readsteadycounter rint round roundeven sadd smax smin "
    "smul sqrt ssub trunc uadd umax umin umul usub var vector ";

bool isAllowedIntrinsic(const llvm::Function& function, llvm::StringRef family) {
  llvm::SmallVector<llvm::Type*> overloadedTypes;
  return (kAllowedIntrinsics.contains((" " + family + " ").str()) || function.isConstrainedFPIntrinsic()) &&
         llvm::Intrinsic::getIntrinsicSignature(function.getIntrinsicID(), function.getFunctionType(), overloadedTypes);
}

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
    if (const llvm::CallBase* call = graph.tooDeepCall())
      refuse(*call, "calls nest more than " + llvm::Twine(kMaxCallDepth) + " deep");

    std::vector<KernelInfo> kernels;
    for (const llvm::Function& function : module_) {
      if (function.isDeclaration() || function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
      kernels.push_back(describeKernel(function, graph.summary(function)));
      checkLimits(function, kernels.back(), graph.summary(function));
    }
    if (!failed_ && llvm::any_of(module_.global_values(), isMissing)) checkDefinitions(*reachableCodeOf(module_));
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
      if (!variable.isDeclaration() && variable.getAddressSpace() != kLocalSpace) {
        if (variable.getAlign().valueOrOne() > kMaxConstantAlignment)
          refuse("", "variable " + sourceName(variable) + " is aligned to more than " +
                         llvm::Twine(kMaxConstantAlignment) + " bytes");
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
    if (!callee->isIntrinsic() || !checkedDeclarations_.insert(callee).second) return;
    const llvm::StringRef name = callee->getName().split('.').second.split('.').first;
    if (!isAllowedIntrinsic(*callee, name)) refuse(call, "Clang's __builtin_" + name + " is not part of OpenCL C");
  }

  void checkDefinitions(const llvm::Module& reachable) {
    for (const llvm::GlobalVariable& variable : reachable.globals())
      if (isMissing(variable)) refuse("", "variable " + sourceName(variable) + " is used but never defined");
    llvm::DenseSet<const llvm::Function*> reported;
    for (const llvm::Function& function : reachable)
      for (const llvm::Instruction& inst : llvm::instructions(function)) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&inst);
        const llvm::Function* callee = call ? calleeOf(*call) : nullptr;
        if (callee && isMissing(*callee) && reported.insert(callee).second)
          refuse(inst, "function " + sourceName(*callee) + " is called but never defined");
      }
  }

  void checkLimits(const llvm::Function& function, const KernelInfo& kernel, const FunctionSummary& summary) {
    const auto require = [&](uint64_t amount, uint64_t limit, const char* unit) {
      if (amount > limit)
        refuse(function, "kernel '" + kernel.name + "' has " + llvm::Twine(amount) + " " + unit + "; the limit is " +
                             llvm::Twine(limit));
    };
    require(kernel.localBytes, settings().limits.localBytes, "bytes of local memory");
    require(std::max<uint64_t>(summary.privateBytes, kernel.argumentBytes), kMaxPrivateBytes,
            "bytes of private memory");
    require(summary.arrayBytes, kMaxInlinedPrivateBytes, "bytes of private memory once its calls are inlined");
    require(summary.instructions, kMaxInstructions, "instructions once its calls are inlined");
    require(summary.plainInstructions, kMaxPlainInstructions,
            "instructions of its own and in calls that use work-item functions, barriers or printf");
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
