#pragma once

namespace llvm {
class Module;
}

namespace weft::compiler {

// Clang gives images, samplers and events target types that no CPU back end knows. This makes an image or a sampler a
// constant pointer to its descriptor and an event a private pointer, and replaces each `__weft_descriptor(handle)` by
// the handle. Functions and variables that mention a handle are replaced, so look them up afterwards.
void lowerOpaqueHandles(llvm::Module& module);

}  // namespace weft::compiler
