#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

// LLVM 22's loop vectorizer takes its test that one index does not wrap to cover narrower ones too, and so reads and
// writes past the end of `ring[i % 32]`. This keeps it away from the loops that have such an index or count.
void keepWrappingLoopsScalar(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace weft::compiler
