#include "compiler/vectorizer/combine_lanes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/collectives.h"
#include "compiler/analysis/collectives.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

class Combiner {
 public:
  Combiner(IRBuilderBase& builder, Combine how, Type* type)
      : builder_(builder), how_(how), type_(cast<FixedVectorType>(type)), isReal_(type->isFPOrFPVectorTy()) {}

  Constant* identity() const {
    if (const Intrinsic::ID bound = boundIntrinsic())
      return isReal_ ? ConstantFP::getInfinity(type_, bound == Intrinsic::maxnum)
                     : Constant::getIntegerValue(type_,
                                                 MinMaxIntrinsic::getSaturationPoint(getInverseMinMaxIntrinsic(bound),
                                                                                     type_->getScalarSizeInBits()));
    return ConstantExpr::getBinOpIdentity(opcode(), type_);
  }

  // A butterfly, which leaves the same value in all lanes of a cluster.
  Value* reduce(Value* values, Value* cluster) {
    for (unsigned distance = lanes() / 2; distance > 0; distance /= 2) {
      Value* isWithin = builder_.CreateICmpUGT(cluster, ConstantInt::get(cluster->getType(), distance));
      const auto* known = dyn_cast<Constant>(isWithin);
      if (known && known->isNullValue()) continue;
      SmallVector<int, 32> partners;
      for (unsigned lane = 0; lane < lanes(); ++lane) partners.push_back(static_cast<int>(lane ^ distance));
      Value* joined = join(values, builder_.CreateShuffleVector(values, partners));
      values = known ? joined : builder_.CreateSelect(isWithin, joined, values);
    }
    return values;
  }

  Value* scan(Value* values, bool exclusive) {
    for (unsigned distance = 1; distance < lanes(); distance *= 2)
      values = join(shiftLanesUp(builder_, values, distance, identity()), values);
    // A sum's identity is -0, but programs expect 0.
    return exclusive
               ? shiftLanesUp(builder_, values, 1, how_ == kCombineAdd ? Constant::getNullValue(type_) : identity())
               : values;
  }

 private:
  unsigned lanes() const { return type_->getNumElements(); }

  Intrinsic::ID boundIntrinsic() const {
    switch (how_) {
      case kCombineSignedMin: return isReal_ ? Intrinsic::minnum : Intrinsic::smin;
      case kCombineSignedMax: return isReal_ ? Intrinsic::maxnum : Intrinsic::smax;
      case kCombineUnsignedMin: return Intrinsic::umin;
      case kCombineUnsignedMax: return Intrinsic::umax;
      default: return Intrinsic::not_intrinsic;
    }
  }

  Instruction::BinaryOps opcode() const {
    switch (how_) {
      case kCombineMul: return isReal_ ? Instruction::FMul : Instruction::Mul;
      case kCombineAnd: return Instruction::And;
      case kCombineOr: return Instruction::Or;
      case kCombineXor: return Instruction::Xor;
      default: return isReal_ ? Instruction::FAdd : Instruction::Add;
    }
  }

  Value* join(Value* a, Value* b) {
    const Intrinsic::ID bound = boundIntrinsic();
    return bound ? builder_.CreateBinaryIntrinsic(bound, a, b) : builder_.CreateBinOp(opcode(), a, b);
  }

  IRBuilderBase& builder_;
  Combine how_;
  FixedVectorType* type_;
  bool isReal_;
};

}  // namespace

Value* shiftLanesUp(IRBuilderBase& builder, Value* values, unsigned distance, Value* filler) {
  const unsigned lanes = cast<FixedVectorType>(values->getType())->getNumElements();
  SmallVector<int, 32> sources;
  for (unsigned lane = 0; lane < lanes; ++lane)
    sources.push_back(static_cast<int>(lane < distance ? lanes + lane : lane - distance));
  return builder.CreateShuffleVector(values, filler, sources);
}

Value* combineLanes(IRBuilderBase& builder, const CallInst& call, Value* values, Value* cluster, Value* active) {
  Combiner combiner(builder, static_cast<Combine>(cast<ConstantInt>(call.getArgOperand(1))->getZExtValue()),
                    values->getType());
  if (active) values = builder.CreateSelect(active, values, combiner.identity());
  if (collectiveOf(call) == Collective::Reduce) return combiner.reduce(values, cluster);
  return combiner.scan(values, cast<ConstantInt>(call.getArgOperand(2))->isOne());
}

}  // namespace weft::compiler
