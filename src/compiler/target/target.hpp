// All that the compiler must know of one architecture. x86.cpp implements it.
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

// Whether a debugger, which knows only the platform's calling convention, would call this spir64 function rightly.
bool followsHostConvention(const llvm::Function& function);

// Element i of the result is words[indices[i]].
llvm::Value* permuteWords(llvm::IRBuilderBase& builder, llvm::Value* words, llvm::Value* indices);

// Orders earlier streaming stores before all later stores.
void fenceStreamingStores(llvm::IRBuilderBase& builder);

// Hides where the widened operands of `scalar` come from, if knowing would make the code generator do worse.
void shieldOperands(llvm::IRBuilderBase& builder, const llvm::Instruction& scalar,
                    llvm::MutableArrayRef<llvm::Value*> operands, const VectorTarget& target);

}  // namespace weft::compiler
