// A float4 normally becomes a register for each component, which takes shuffles at every load and store. Where all its
// components get the same arithmetic, the gang's float4s can stay side by side, as they are in memory.
#pragma once

#include <llvm/IR/PassManager.h>

#include "compiler/target/vector_target.hpp"

namespace weft::compiler {

// In linearized code, joins such arithmetic into operations on short vectors again, and marks them with
// markMemoryOrder. It does so wherever that saves shuffles or, with `isEager`, wherever it can. Returns the cycles that
// a gang should save, if it did any.
std::optional<double> packVectors(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                                  const VectorTarget& target, bool isEager);

}  // namespace weft::compiler
