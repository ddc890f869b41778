#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Rewrites vector idioms for which LLVM would select more instructions than x86 needs: the larger of a number and
// zero, and the two halves in a word made into floats. Run it last.
void guideSelection(llvm::Function& function);

}  // namespace weft::compiler
