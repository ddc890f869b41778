// The function that the runtime calls (KernelEntry), and how code reads its two arguments.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/kernel_info.hpp"

namespace llvm {
class TargetMachine;
}

namespace weft::cpu {

// Adds the entry function, which unpacks the argument block and calls `kernel` for one work-item.
llvm::Function& createEntry(llvm::Function& kernel, const KernelInfo& info);

// Makes everything but the entry internal, deletes what it does not reach, and readies the rest for `target`.
void isolateEntry(llvm::Function& entry, const llvm::TargetMachine& target);

// Deletes the functions and variables that the entry no longer reaches.
void removeUnreachedGlobals(llvm::Function& entry);

llvm::Argument* argumentBlock(const llvm::Function& entry);

// Loads the WorkContext field at byte `offset`, in the entry function.
llvm::Value* loadContextField(llvm::IRBuilderBase& builder, llvm::Type* type, size_t offset);

// Whether this reads a fixed place in the argument block or the context: always safe, and the same for a whole call.
bool isLaunchConstant(const llvm::Instruction& instruction);

}  // namespace weft::cpu
