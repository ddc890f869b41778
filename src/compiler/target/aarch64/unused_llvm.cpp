// See ../unused_llvm.cpp.

namespace weft::compiler {

// A virtual function of AArch64TargetMachine, for the new pass manager.
[[gnu::weak]] void registerNoPasses() __asm__(
    "_ZN4llvm20AArch64TargetMachine28registerPassBuilderCallbacksERNS_11PassBuilderE");
void registerNoPasses() {}

}  // namespace weft::compiler
