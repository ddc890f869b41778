// Small questions about how values are computed and used, which several analyses and passes ask.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class BasicBlock;
class Instruction;
class Loop;
class Use;
class Value;
}  // namespace llvm

namespace weft::compiler {

// The value without extensions and truncations of integers.
llvm::Value* withoutCasts(llvm::Value* value);
// The value without the casts that keep its bits.
llvm::Value* bitsOf(llvm::Value* value);

// Whether they are one value, or come from the same operations on the same values with no access to memory. Either may
// be null.
bool areSame(const llvm::Value* one, const llvm::Value* other);
// The same, but plain loads from one address count as alike, whatever is stored between them. This recognizes the
// address that a macro names twice, and so computes twice.
bool isComputedAlike(const llvm::Value* one, const llvm::Value* other);

// Whether the value is computed, with no phi between, from an instruction that passes the test.
bool comesFrom(const llvm::Value* value, llvm::function_ref<bool(const llvm::Instruction&)> test);
// Whether an instruction of the loop that passes the test is computed from the value, with no comparison between.
bool leadsTo(const llvm::Value& value, const llvm::Loop& loop, llvm::function_ref<bool(const llvm::Instruction&)> test);

// Whether a pointer that this computes leads into the same object as one of its operands does.
bool passesPointerOn(const llvm::Value& value);

// The block in which the operand is read. A phi reads it at the end of the block that it comes from.
llvm::BasicBlock* blockOfUse(const llvm::Use& use);

}  // namespace weft::compiler
