#pragma once

namespace llvm {
class Module;
}

namespace weft::cpu {

// `ptr ()`, with no body: the launch's PrintfBuffer. The pass that knows the WorkContext replaces its calls.
inline constexpr const char* kPrintfBufferSymbol = "weft.printf_buffer";

// Turns each call of the variadic printf into a call of kPrintfSymbol, with its arguments packed in private memory.
void lowerPrintf(llvm::Module& module);

}  // namespace weft::cpu
