#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler::spirv {

// OpenCL C promises that an `int` does not overflow, and the vectorizer needs that to know the sign of a loop's
// counter. A module need not repeat the promise. This restores it for the steps that the loop's own test keeps in
// range.
void markStepsThatCannotWrap(llvm::Function& function);

}  // namespace weft::compiler::spirv
