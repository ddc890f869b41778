// The program's own accesses to global and local memory, before its built-ins are inlined.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace weft::compiler {

struct SharedAccess {
  llvm::Value* pointer;
  llvm::Value* index = nullptr;  // of vloadn and vstoren
  bool reads = false;
  bool writes = false;
  bool isAtomic = false;

  unsigned space() const;
};

// The accesses that an instruction makes; a memcpy makes two. Generic pointers count, and asynchronous copies do not.
llvm::SmallVector<SharedAccess, 2> sharedAccessesOf(llvm::Instruction& instruction);

// Different buffer arguments are taken to be different buffers.
bool mayShareObject(const SharedAccess& one, const SharedAccess& other);

}  // namespace weft::compiler
