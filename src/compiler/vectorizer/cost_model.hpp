// How many work-items a kernel should run at once.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "compiler/target/vector_target.hpp"

namespace llvm {
class Function;
}

namespace weft::compiler {

// Why a kernel should run one work-item at a time, or nothing if it should not. Ask before short vectors are split.
llvm::StringRef reasonToStayScalar(llvm::Function& function);

// Whether two registers for each value would run faster than one. They hide latency and halve the scalar work around
// the vectors, but take twice the registers and longer to compile. Ask after short vectors are split.
bool gainsFromPairs(llvm::Function& function, const VectorTarget& target);

}  // namespace weft::compiler
