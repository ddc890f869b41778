#include "compiler/frontend/validate_program.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include "abi/address_spaces.hpp"
#include "abi/device_limits.hpp"
#include "abi/program_limits.hpp"
#include "compiler/analysis/kernel_bodies.hpp"
#include "compiler/frontend/describe_kernel.hpp"
#include "compiler/frontend/undefined_symbols.hpp"

namespace weft::compiler {
namespace {

// Clang's __builtin_* functions and asm labels can name any of LLVM's intrinsics, and many of those end the process,
// change the CPU's mode or need a C library. These only compute.
constexpr llvm::StringLiteral kAllowedIntrinsics =
    " abs annotation arithmetic assume bitreverse bswap canonicalize ceil convert copysign ctlz ctpop cttz expect fabs "
    "floor fma fmuladd fptosi fptoui fshl fshr is maximum maximumnum maxnum memcpy memmove memset minimum minimumnum "
    "minnum nearbyint objectsize prefetch ptr ptrmask readcyclecounter readsteadycounter rint round roundeven sadd "
    "smax smin smul sqrt ssub trunc uadd umax umin umul usub var vector ";

bool isAllowedIntrinsic(const llvm::Function& function, llvm::StringRef family) {
  llvm::SmallVector<llvm::Type*> overloadedTypes;
  return (kAllowedIntrinsics.contains((" " + family + " ").str()) || function.isConstrainedFPIntrinsic()) &&
         llvm::Intrinsic::getIntrinsicSignature(function.getIntrinsicID(), function.getFunctionType(), overloadedTypes);
}

std::string sourceName(const llvm::GlobalValue& value) {
  return "'" + llvm::demangle(withoutBodyPrefix(value.getName())) + "'";
}

class Validator {
 public:
  Validator(const llvm::Module& module, const ProgramRequest& request, std::string& log)
      : module_(module), request_(request), log_(log) {}

  std::optional<std::vector<KernelInfo>> run() {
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
        if (variable.getAddressSpace() != kGlobalSpace)
          constantBytes = llvm::SaturatingAdd(
              constantBytes, module_.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue());
      }
    }
    const uint64_t limit = request_.maxConstantBytes;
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
    if (kernel.requiredSubGroupSize != 0 && !llvm::is_contained(kSubGroupSizes, kernel.requiredSubGroupSize))
      refuse(function, "kernel '" + kernel.name + "' requires sub-groups of " +
                           llvm::Twine(kernel.requiredSubGroupSize) + " work-items; the device has 8, 16 and 32");
    require(kernel.localBytes, request_.maxLocalBytes, "bytes of local memory");
    require(std::max<uint64_t>(summary.privateBytes, kernel.argumentBytes), kMaxPrivateBytes,
            "bytes of private memory");
    require(summary.arrayBytes, kMaxInlinedPrivateBytes, "bytes of private memory once its calls are inlined");
    require(summary.instructions, kMaxInstructions, "instructions once its calls are inlined");
    require(summary.plainInstructions, kMaxPlainInstructions,
            "instructions of its own and in calls that use work-item functions, barriers or printf");
  }

  const llvm::Module& module_;
  const ProgramRequest& request_;
  std::string& log_;
  llvm::DenseSet<const llvm::Function*> checkedDeclarations_;
  bool failed_ = false;
};

}  // namespace

std::optional<std::vector<KernelInfo>> validateExecutable(const llvm::Module& module, const ProgramRequest& request,
                                                          std::string& log) {
  return Validator(module, request, log).run();
}

}  // namespace weft::compiler
