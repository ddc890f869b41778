// Calls that carry what Clang's IR says at first, and would lose once it is inlined and its variables are in registers.
// None is left when instrumentation ends.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

enum class IrNote : uint8_t {
  None,
  Unset,    // T (): the value of a variable that was just declared
  Declare,  // void (ptr): the same for an array or a struct
  Array,    // ptr (ptr, i64 bytes): the pointer may not leave the array that starts here
  Struct,   // ptr (ptr, i64 bytes): it is cast to a struct, whose arrays it may leave; 0 bytes if that can have none
  Pieces,   // ptr (ptr, i64): it is cast from a struct to a type that knows nothing of members and padding
  Aligned,  // void (ptr, i64 alignment)
  Derived,  // T (T value, U source): the value, which is unset where the source is
  Target,   // ptr (ptr): a copy writes here, and this call has the place of the assignment's left side
  Begin,    // void (ptr): the function that declares this variable starts, and may hand out its address
  End,      // void (ptr): that function returns
};

llvm::CallInst* createNote(llvm::IRBuilderBase& builder, IrNote note, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> operands = {});
void noteAlignment(llvm::IRBuilderBase& builder, llvm::Value* address, uint64_t alignment);
IrNote noteOf(const llvm::Value& value);
void removeNotes(llvm::Function& function);

// The source variable that a stack slot or an Unset note stands for.
void setVariable(llvm::Instruction& instruction, llvm::StringRef name, llvm::DILocation* declared);
std::pair<llvm::StringRef, llvm::DILocation*> variableOf(const llvm::Instruction& instruction);

// Marks the checker's own stack slots, loads and stores, which are not checked.
void setUnchecked(llvm::Instruction& instruction);
bool isUnchecked(const llvm::Instruction& instruction);

}  // namespace weft::compiler
