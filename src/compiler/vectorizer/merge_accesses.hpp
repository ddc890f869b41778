#pragma once

#include "compiler/target/vector_target.hpp"

namespace llvm {
class AAResults;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Joins one work-item's loads, or stores, of adjacent memory: the fields of a struct, the channels of a pixel, the
// iterations of an unrolled loop. Each would be a gather or a scatter; together they are wide accesses and shuffles.
void mergeAccesses(llvm::Function& function, llvm::AAResults& aliasing, const VectorTarget& target);

}  // namespace weft::compiler
