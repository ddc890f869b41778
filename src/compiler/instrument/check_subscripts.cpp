#include "compiler/instrument/check_subscripts.hpp"

#include <llvm/IR/InstIterator.h>

namespace weft::compiler {
namespace {

using namespace llvm;

unsigned componentsOf(const Instruction& subscript) {
  return cast<FixedVectorType>(subscript.getOperand(0)->getType())->getNumElements();
}

void checkSubscript(CheckEmitter& emitter, Instruction& subscript) {
  const bool writes = isa<InsertElementInst>(subscript);
  const uint32_t site = emitter.addSite(subscript, {.reads = !writes, .writes = writes});
  IRBuilder<> builder(&subscript);
  const unsigned last = subscript.getNumOperands() - 1;
  Value* index = builder.CreateSExt(subscript.getOperand(last), builder.getInt64Ty());
  Value* count = builder.getInt64(componentsOf(subscript));
  Value* isOutside = builder.CreateICmpUGE(index, count);
  emitter.reportIf(builder, isOutside, Problem::OutsideVector, site, {.first = index, .second = count});

  Instruction* safe = subscript.clone();
  safe->setOperand(last, builder.CreateSelect(isOutside, builder.getInt64(0), index));
  Value* skipped = writes ? subscript.getOperand(0) : Constant::getNullValue(subscript.getType());
  subscript.replaceAllUsesWith(builder.CreateSelect(isOutside, skipped, builder.Insert(safe)));
  subscript.eraseFromParent();
}

}  // namespace

bool isDoubtfulSubscript(const Instruction& instruction) {
  if (!isa<ExtractElementInst, InsertElementInst>(instruction)) return false;
  const auto* fixed = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  return !fixed || fixed->uge(componentsOf(instruction));
}

void checkSubscripts(CheckEmitter& emitter) {
  SmallVector<Instruction*> subscripts;
  for (Instruction& instruction : instructions(emitter.entry()))
    if (isDoubtfulSubscript(instruction)) subscripts.push_back(&instruction);
  for (Instruction* subscript : subscripts) checkSubscript(emitter, *subscript);
}

}  // namespace weft::compiler
