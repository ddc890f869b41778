// Clang loads a whole vector to read some components, and to write some it also stores the whole. The others may be
// unset, or belong to another work-item.
#pragma once

#include <llvm/IR/Instructions.h>

namespace weft::compiler {

// Replaces such a load, and the store that goes with it, by accesses to only the components that the source names.
void narrowToComponents(llvm::LoadInst& whole);

}  // namespace weft::compiler
