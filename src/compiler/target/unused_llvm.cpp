// Starting the compiler costs time for every part of LLVM that is linked into it, called or not: each has options to
// construct. Three functions that Weft has no use for would bring in every optimisation pass,
// link-time optimisation and Polly. The linker takes these definitions instead.
#include <llvm/Support/Error.h>

namespace weft::compiler {

// clang::EmbedObject, which has nothing to do without -fembed-offload-object.
[[gnu::weak]] void embedNoObject() __asm__(
    "_ZN5clang11EmbedObjectEPN4llvm6ModuleERKNS_14CodeGenOptionsERNS0_3vfs10FileSystemERNS_17DiagnosticsEngineE");
void embedNoObject() {}

// Two virtual functions of X86TargetMachine, for generating code under the new pass manager.
[[gnu::weak]] void registerNoPasses() __asm__(
    "_ZN4llvm16X86TargetMachine28registerPassBuilderCallbacksERNS_11PassBuilderE");
void registerNoPasses() {}

[[gnu::weak]] llvm::Error buildNoPipeline() __asm__(
    "_ZN4llvm16X86TargetMachine20buildCodeGenPipelineERNS_11PassManagerINS_6ModuleENS_15AnalysisManagerIS2_JEEEJEEE"
    "RNS_17raw_pwrite_streamEPS7_NS_15CodeGenFileTypeERKNS_19CGPassBuilderOptionEPNS_28PassInstrumentationCallbacksE");
llvm::Error buildNoPipeline() { return llvm::createStringError("only the legacy code generation pipeline is linked"); }

}  // namespace weft::compiler
