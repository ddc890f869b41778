#pragma once

namespace llvm {
class Module;
}

namespace weft::compiler {

// Turns each call of the variadic printf into a call of kPrintfSymbol, with its arguments packed in private memory.
void lowerPrintf(llvm::Module& module);

}  // namespace weft::compiler
