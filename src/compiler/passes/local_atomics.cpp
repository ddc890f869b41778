#include "compiler/passes/local_atomics.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "abi/address_spaces.hpp"
#include "compiler/passes/worker_copies.hpp"

namespace weft::compiler {

using namespace llvm;

void lowerLocalAtomics(Function& entry) {
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (isUncontended(*update)) lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (exchange->getPointerAddressSpace() == kLocalSpace) lowerAtomicCmpXchgInst(exchange);
    }
  }
}

}  // namespace weft::compiler
