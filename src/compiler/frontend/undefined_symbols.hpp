// Programs for several devices declare what only some of them have, and use it under a flag that is constant. Compilers
// that optimise before they link never miss the definition, so Weft asks for it only where a kernel may get there.
#pragma once

#include <memory>

namespace llvm {
class GlobalValue;
class Module;
}  // namespace llvm

namespace weft::compiler {

// Whether the module uses this function or variable, and neither it nor Weft defines it.
bool isMissing(const llvm::GlobalValue& symbol);

// A copy without the code that constants switch off and the functions that no kernel then calls. It is for inspection,
// not to be run. The module must have no recursion.
std::unique_ptr<llvm::Module> reachableCodeOf(const llvm::Module& module);

// Removes the uses of missing symbols, none of which may be reachable.
void dropMissingSymbols(llvm::Module& module);

}  // namespace weft::compiler
