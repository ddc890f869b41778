// What is known of the memory that a pointer leads into. It all follows from the pointer's roots: the variables and the
// arguments that it is computed from. A pointer that was read from memory, or made from a number, may lead anywhere.
#pragma once

#include <llvm/Analysis/AliasAnalysis.h>

namespace weft::compiler {

llvm::Argument* argumentBlock(const llvm::Function& entry);

// Whether this reads a fixed place in the argument block or the context: always safe, and the same for a whole call.
bool isLaunchConstant(const llvm::Instruction& instruction);

// Says that these bytes of the argument block hold a struct. A pointer within that is not an argument's own, so the
// launch knows nothing about it.
void markStructSlot(llvm::Function& entry, uint32_t offset, uint32_t bytes);

// Says that this loads the address of the checker's shadow of an object. That has the object's size and slack around
// it, and no pointer of the program's leads there.
void markStartOfShadow(llvm::LoadInst& load);

// Whether the pointer is to the first byte of a variable, or is an argument as the launch gave it.
bool isStartOfObject(const llvm::Value& pointer);

struct ObjectFacts {
  unsigned offsetBits = 64;  // as in VariantKey
  bool hasSlack = false;     // kMemorySlack bytes on either side of any valid address can be read
};

// What holds for every object that the pointer may lead into, given what holds for all those of the arguments.
ObjectFacts factsOfObject(const llvm::Value& pointer, ObjectFacts ofArguments);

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

}  // namespace weft::compiler
