#pragma once

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace weft::compiler {

// The same vector, of whole words, but the code generator does not combine what makes it with what uses it.
llvm::Value* hideFromSelection(llvm::IRBuilderBase& builder, llvm::Value* vector);

// Rewrites vector idioms for which LLVM would select more instructions than x86 needs: the larger of a number and
// zero, and the two halves in a word made into floats. Run it last.
void guideSelection(llvm::Function& function);

}  // namespace weft::compiler
