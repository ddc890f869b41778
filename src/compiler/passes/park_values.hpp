#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// A sum that a loop with barriers carries would be saved at each barrier, reloaded after it, and copied at the loop's
// end. Where one stretch of code alone updates it, this gives it one place in private memory instead.
void parkCarriedValues(llvm::Function& function);

}  // namespace weft::compiler
