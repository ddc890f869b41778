// All that the compiler must know of one architecture. The folders beside this file implement it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/target/vector_target.hpp"

namespace llvm {
class TargetMachine;
}

namespace weft::compiler {

// Registers the back end with LLVM, and returns its triple.
llvm::Triple registerBackEnd();

// Fills in the CPU's part.
void describeCpu(const llvm::TargetMachine& machine, VectorTarget& target);
bool hasFusedMultiplyAdd(const llvm::TargetMachine& machine);

enum class HalfSupport : uint8_t { None, Conversions, Arithmetic };
HalfSupport halfSupportOf(const llvm::TargetMachine& machine);

void setTargetAttributes(llvm::Function& function, const llvm::TargetMachine& machine);

// Whether spir64 code passes this scalar or vector as the platform's calling convention does.
bool followsHostConvention(const llvm::Type& type);

// Element i of the result is words[indices[i]]. An index wraps around at the number of words.
llvm::Value* permuteWords(llvm::IRBuilderBase& builder, llvm::Value* words, llvm::Value* indices);

// Orders earlier streaming stores before all later stores.
void fenceStreamingStores(llvm::IRBuilderBase& builder);

// Gives volatile loads of global memory the order of acquiring, and stores that of releasing. Kernels that were written
// for GPUs hand data from group to group so, and the checker takes them to.
void orderVolatileAccesses(llvm::Function& function);

// Whether an atomic access to a misaligned address ends the process.
bool needsAlignedAtomics();

// These two run last. They rewrite saturating conversions, and other idioms of vectors, where LLVM would select more
// instructions than the CPU needs.
void expandConversions(llvm::Function& function);
void guideSelection(llvm::Function& function);

// Hides where the widened operands of `scalar` come from, if knowing would make the code generator do worse.
void shieldOperands(llvm::IRBuilderBase& builder, const llvm::Instruction& scalar,
                    llvm::MutableArrayRef<llvm::Value*> operands, const VectorTarget& target);

}  // namespace weft::compiler
