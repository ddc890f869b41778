// See ../unused_llvm.cpp.
#include <llvm/Support/Error.h>

namespace weft::compiler {

// Two virtual functions of X86TargetMachine, for generating code under the new pass manager.
[[gnu::weak]] void registerNoPasses() __asm__(
    "_ZN4llvm16X86TargetMachine28registerPassBuilderCallbacksERNS_11PassBuilderE");
void registerNoPasses() {}

[[gnu::weak]] llvm::Error buildNoPipeline() __asm__(
    "_ZN4llvm16X86TargetMachine20buildCodeGenPipelineERNS_11PassManagerINS_6ModuleENS_15AnalysisManagerIS2_JEEEJEEE"
    "RNS_17raw_pwrite_streamEPS7_NS_15CodeGenFileTypeERKNS_19CGPassBuilderOptionEPNS_28PassInstrumentationCallbacksE");
llvm::Error buildNoPipeline() { return llvm::createStringError("only the legacy code generation pipeline is linked"); }

}  // namespace weft::compiler
