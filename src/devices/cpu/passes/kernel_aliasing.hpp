#pragma once

#include <llvm/Analysis/AliasAnalysis.h>

namespace weft::cpu {

// Private, local and global memory never overlap, and constant memory does not change during a launch. In a function
// with kDisjointArguments, neither do the objects of two arguments. Unlike `noalias`, this says nothing about calls,
// so no access moves across a barrier.
struct KernelAliasing : llvm::AnalysisInfoMixin<KernelAliasing> {
  static constexpr llvm::StringLiteral kDisjointArguments = "weft-disjoint-arguments";

  struct Result : llvm::AAResultBase {
    explicit Result(bool disjointArguments) : disjointArguments(disjointArguments) {}

    llvm::AliasResult alias(const llvm::MemoryLocation& a, const llvm::MemoryLocation& b, llvm::AAQueryInfo&,
                            const llvm::Instruction*) const;
    static llvm::ModRefInfo getModRefInfoMask(const llvm::MemoryLocation& location, llvm::AAQueryInfo&, bool);
    static bool invalidate(llvm::Function&, const llvm::PreservedAnalyses&,
                           llvm::FunctionAnalysisManager::Invalidator&) {
      return false;
    }

    bool disjointArguments;
  };

  static Result run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    return Result(function.hasFnAttribute(kDisjointArguments));
  }
  static inline llvm::AnalysisKey Key;
};

}  // namespace weft::cpu
