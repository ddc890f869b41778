#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

// Emits the conversions between halves and floats, for scalars and vectors alike. If the CPU has no instructions for
// them, LLVM would call a library for each element; this emits integer code that gives the same bits.
class HalfBuilder : public llvm::IRBuilder<> {
 public:
  HalfBuilder(llvm::LLVMContext& context, bool cpuConverts) : IRBuilder<>(context), cpuConverts_(cpuConverts) {}

  llvm::Type* floatsLike(const llvm::Value* value) { return value->getType()->getWithNewType(getFloatTy()); }

  llvm::Value* widen(llvm::Value* halves);
  llvm::Value* narrow(llvm::Value* floats);
  // The nearest halves, as floats.
  llvm::Value* round(llvm::Value* floats);

  // These two truncate to float, and set the last bit if anything was lost. Rounding that to half gives what rounding
  // the exact value would.
  llvm::Value* oddFloatOf(llvm::Value* doubles);
  llvm::Value* oddSum(llvm::Value* a, llvm::Value* b);

 private:
  llvm::Value* bitsOf(llvm::Value* floats);
  llvm::Value* fromBits(llvm::Value* bits);
  llvm::Value* magnitudeOf(llvm::Value* real) { return CreateUnaryIntrinsic(llvm::Intrinsic::fabs, real); }
  llvm::Value* toOdd(llvm::Value* nearest, llvm::Value* isInexact, llvm::Value* isTooLarge);

  bool cpuConverts_;
};

}  // namespace weft::compiler
