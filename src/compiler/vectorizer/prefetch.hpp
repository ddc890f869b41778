// A loop that samples along a path, as a ray does through a volume, reads memory in an order that no CPU foresees.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

#include "compiler/target/vector_target.hpp"

namespace weft::compiler {

enum class CacheLevel : uint8_t { Second = 2, First = 3 };  // as LLVM numbers them

void createPrefetch(llvm::IRBuilderBase& builder, llvm::Value* pointer, CacheLevel level);

// Where a gather's address comes from real coordinates that each iteration moves by a fixed step, computes the address
// some iterations ahead, and prefetches it. Returns for how many loads. Loops must be in simplified form.
unsigned prefetchAlongPaths(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                            const VectorTarget& target);

}  // namespace weft::compiler
