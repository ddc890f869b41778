// Gives local, private and program-scope variables their addresses.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

// Clang makes each __local variable a global, which all threads would share. This moves them to the start of
// WorkContext::localMemory, where the launch has set `reservedBytes` aside. Returns the alignment that it needs.
llvm::Expected<uint64_t> placeLocalVariables(llvm::Function& entry, uint64_t reservedBytes);

// Makes each variable that has an offset in the program's block a symbol for the loader to find. `describe` gets the
// old variable and the new.
void importProgramVariables(llvm::Module& module,
                            llvm::function_ref<void(llvm::GlobalVariable&, llvm::GlobalVariable&)> describe);

// Lays out what one gang keeps in WorkContext::scratch.
class GangRecord {
 public:
  uint64_t reserve(uint64_t bytes, llvm::Align alignment);
  uint64_t size() const { return llvm::alignTo(size_, alignment_); }

 private:
  uint64_t size_ = 0;
  llvm::Align alignment_;
};

// Moves private arrays to the record at `recordAddress`: all of them if gangs take turns at barriers, and else those
// that would make the stack too deep for an application's thread.
void placePrivateArrays(llvm::Instruction& recordAddress, GangRecord& record, bool hasBarriers);

}  // namespace weft::compiler
