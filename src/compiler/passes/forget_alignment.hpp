#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// An aligned vector access traps on any other address, and CL_MEM_USE_HOST_PTR or a cast can bring any.
void forgetVectorAlignment(llvm::Function& function);

}  // namespace weft::compiler
