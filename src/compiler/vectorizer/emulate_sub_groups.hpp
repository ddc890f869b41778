#pragma once

#include <llvm/ADT/SmallPtrSet.h>

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Gives sub-groups their meaning in code that runs one work-item at a time, as under the checker or a debugger.
//
// At a collective, a work-item writes down where it is and what it offers, and yields until the rest of its sub-group
// has stopped too. Those at the earliest place in the vectorizer's order then go on together. A loop with a collective
// also gathers its work-items at the end of each iteration. So the same work-items meet as would in a vector.
//
// The function must be reducible, with loops in simplified form, and hold all of the kernel's collectives and barriers.
// `madeHeaders` start the loops that had several entries, where work-items may be an iteration apart and so are not
// gathered. The new code calls work-item functions.
void emulateSubGroups(llvm::Function& entry, unsigned subGroupSize,
                      const llvm::SmallPtrSetImpl<const llvm::BasicBlock*>& madeHeaders);

}  // namespace weft::compiler
