#include "compiler/target/target.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "abi/address_spaces.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kRegisterBytes = 16;
constexpr unsigned kPermutedWords = 8;

}  // namespace

Triple registerBackEnd() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  return Triple("aarch64-unknown-linux-gnu");
}

void describeCpu(const TargetMachine& /*machine*/, VectorTarget& target) {
  target.registers = 32;
  target.registerWords = kRegisterBytes / 4;
  target.leastPermutedWords = target.mostPermutedWords = kPermutedWords;
}

bool hasFusedMultiplyAdd(const TargetMachine& /*machine*/) { return true; }

HalfSupport halfSupportOf(const TargetMachine& machine) {
  return machine.getMCSubtargetInfo()->checkFeatures("+fullfp16") ? HalfSupport::Arithmetic : HalfSupport::Conversions;
}

// The CPU's name only tunes. It would also bring SVE, whose vectors have no fixed length.
void setTargetAttributes(Function& function, const TargetMachine& machine) {
  function.addFnAttr("target-cpu", "generic");
  function.addFnAttr("tune-cpu", machine.getTargetCPU());
}

// A vector travels in a register only if it fills a whole one or half of one. One of three words counts as four.
bool followsHostConvention(const Type& type) {
  const uint64_t bits = type.getPrimitiveSizeInBits();
  return !type.isVectorTy() || bits == 64 || bits == 96 || bits == 128;
}

// Each half of the result is one look-up of bytes in a table of two registers.
Value* permuteWords(IRBuilderBase& builder, Value* words, Value* indices) {
  const auto everywhere = [&](uint32_t word) { return ConstantInt::get(indices->getType(), word); };
  const auto half = [&](Value* vector, unsigned which) {
    Value* bytes = builder.CreateBitCast(vector, FixedVectorType::get(builder.getInt8Ty(), 2 * kRegisterBytes));
    return builder.CreateShuffleVector(bytes, createSequentialMask(which * kRegisterBytes, kRegisterBytes, 0));
  };
  Value* firstBytes = builder.CreateMul(builder.CreateAnd(indices, kPermutedWords - 1), everywhere(0x04040404));
  Value* picks = builder.CreateAdd(firstBytes, everywhere(0x03020100));
  Value* low = half(words, 0);
  Value* high = half(words, 1);
  const auto lookUp = [&](unsigned which) -> Value* {
    return builder.CreateIntrinsic(low->getType(), Intrinsic::aarch64_neon_tbl2, {low, high, half(picks, which)});
  };
  return builder.CreateBitCast(concatenateVectors(builder, {lookUp(0), lookUp(1)}), words->getType());
}

// Whatever orders other stores orders these too.
void fenceStreamingStores(IRBuilderBase& /*builder*/) {}

void orderVolatileAccesses(Function& function) {
  const auto isShared = [](const Value* pointer) {
    return is_contained({kGlobalSpace, kGenericSpace}, pointer->getType()->getPointerAddressSpace());
  };
  for (Instruction& access : make_early_inc_range(instructions(function))) {
    if (!access.isVolatile()) continue;
    const auto* block = dyn_cast<MemIntrinsic>(&access);
    const auto* copy = dyn_cast<MemTransferInst>(&access);
    if (block ? isShared(block->getRawDest()) : isa<StoreInst>(access) && isShared(access.getOperand(1)))
      IRBuilder<>(&access).CreateFence(AtomicOrdering::Release);
    if (copy ? isShared(copy->getRawSource()) : isa<LoadInst>(access) && isShared(access.getOperand(0)))
      IRBuilder<>(access.getNextNode()).CreateFence(AtomicOrdering::Acquire);
  }
}

bool needsAlignedAtomics() { return true; }

// NEON's conversions saturate by themselves, and no idiom is known that LLVM selects badly for it.
void expandConversions(Function& /*function*/) {}
void guideSelection(Function& /*function*/) {}
void shieldOperands(IRBuilderBase& /*builder*/, const Instruction& /*scalar*/, MutableArrayRef<Value*> /*operands*/,
                    const VectorTarget& /*target*/) {}

}  // namespace weft::compiler
