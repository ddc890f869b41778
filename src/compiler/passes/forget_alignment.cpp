#include "compiler/passes/forget_alignment.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {

using namespace llvm;

void forgetVectorAlignment(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
      copy->setDestAlignment(Align(1));
      if (auto* transfer = dyn_cast<MemTransferInst>(copy)) transfer->setSourceAlignment(Align(1));
    } else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() &&
               !instruction.hasMetadata(LLVMContext::MD_nontemporal)) {
      // Scalars too: the code generator merges neighbours into a vector with the alignment of the first.
      setLoadStoreAlignment(&instruction, std::min(getLoadStoreAlignment(&instruction), Align(sizeof(uint64_t))));
    }
  }
}

}  // namespace weft::compiler
