#include "devices/cpu/passes/pipeline.hpp"

namespace weft::cpu {

llvm::Expected<LoweredKernel> lowerKernel(llvm::Module&, const KernelInfo& kernel, const VariantKey&,
                                          llvm::TargetMachine&, const LoweringOptions&) {
  return llvm::createStringError("no pass list to lower " + kernel.name + " with");
}

}  // namespace weft::cpu
