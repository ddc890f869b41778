// What the vectorizer tells a kernel's author. Remarks go to the LLVMContext's diagnostic handler.
#pragma once

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

inline constexpr const char* kRemarkSource = "weft";
inline constexpr llvm::StringLiteral kGather = "gather";
inline constexpr llvm::StringLiteral kScatter = "scatter";
// The message of a remark on an access that tests whether it can do without.
inline constexpr llvm::StringLiteral kOccasional = "occasional";

// Says that a load or store needs an address for each lane. Silent unless VariantRequest::findsScatteredLines is set.
inline void remarkScattered(const llvm::Instruction& access, bool isOccasional = false) {
  if (!access.getDebugLoc() || access.getDebugLoc().getLine() == 0) return;
  const llvm::StringRef name = llvm::isa<llvm::StoreInst>(access) ? kScatter : kGather;
  access.getContext().diagnose(llvm::OptimizationRemarkAnalysis(kRemarkSource, name, &access)
                               << (isOccasional ? kOccasional : ""));
}

}  // namespace weft::compiler
