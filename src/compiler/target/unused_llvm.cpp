// Starting the compiler costs time for every part of LLVM that is linked into it, called or not: each has options to
// construct. A few functions that Weft has no use for would bring in every optimisation pass, link-time optimisation
// and Polly. The linker takes the definitions here and in the architecture's folder instead.
#include <llvm/Support/ErrorHandling.h>

namespace weft::compiler {

// clang::EmbedObject, which has nothing to do without -fembed-offload-object.
[[gnu::weak]] void embedNoObject() __asm__(
    "_ZN5clang11EmbedObjectEPN4llvm6ModuleERKNS_14CodeGenOptionsERNS0_3vfs10FileSystemERNS_17DiagnosticsEngineE");
void embedNoObject() {}

// Stands in for all that frontend/unused_clang.ld lists.
extern "C" void weft_unreachable() { llvm::reportFatalInternalError("this part of Clang is not linked"); }

}  // namespace weft::compiler
