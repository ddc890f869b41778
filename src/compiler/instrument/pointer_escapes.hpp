// Finds where pointers turn into numbers or plain bytes, which carry no provenance, and where they come back.
#pragma once

#include <llvm/IR/Instructions.h>

namespace weft::compiler {

// Whether the pointer, or one that is derived from it, is cast to an integer or stored.
bool becomesNumber(const llvm::Value& start);

// Whether a block copy to global memory has the size of one of the kernel's structs or arrays that hold pointers.
bool mayCopyPointersOut(const llvm::Function& entry);

// The cast of the one pointer that an integer was computed from, or null if that is not plain to see. A number that
// depends on two addresses has none, as the distance between two objects leads from one to the other.
llvm::PtrToIntInst* pointerWithin(llvm::Value* number, unsigned depth = 0);

}  // namespace weft::compiler
