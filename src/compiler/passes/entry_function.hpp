// The function that the runtime calls (KernelEntry), and how code reads its two arguments.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/kernel_info.hpp"
#include "compiler/analysis/memory_model.hpp"

namespace llvm {
class TargetMachine;
}

namespace weft::compiler {

// Adds the entry function, which unpacks the argument block and calls `kernel` for one work-item.
llvm::Function& createEntry(llvm::Function& kernel, const KernelInfo& info);

// Makes everything but the entry internal, deletes what it does not reach, and readies the rest for `target`.
void isolateEntry(llvm::Function& entry, const llvm::TargetMachine& target);

// Deletes the functions and variables that the entry no longer reaches.
void removeUnreachedGlobals(llvm::Function& entry);

// Loads the WorkContext field at byte `offset`, in the entry function.
llvm::Value* loadContextField(llvm::IRBuilderBase& builder, llvm::Type* type, size_t offset);

}  // namespace weft::compiler
