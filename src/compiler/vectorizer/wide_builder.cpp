#include "compiler/vectorizer/wide_builder.hpp"

#include <llvm/IR/MDBuilder.h>

#include "compiler/analysis/markers.hpp"
#include "compiler/vectorizer/memory_order.hpp"
#include "compiler/vectorizer/regroup.hpp"

namespace weft::compiler {

using namespace llvm;

namespace {

unsigned partCount(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type* partType(Type* type, unsigned index) { return GetElementPtrInst::getTypeAtIndex(type, index); }
bool isLeaf(const Type* type) { return !type->isVectorTy() && !type->isAggregateType(); }

}  // namespace

Type* addressable(Type* type) {
  if (!type->isIntegerTy()) return type;
  return IntegerType::get(type->getContext(), std::max(8U, bit_ceil(type->getIntegerBitWidth())));
}

SmallVector<Type*, 4> leafTypes(Type* type) {
  if (type->isVoidTy()) return {};
  if (isLeaf(type)) return {type};
  SmallVector<Type*, 4> types;
  for (unsigned i = 0; i < partCount(type); ++i) append_range(types, leafTypes(partType(type, i)));
  return types;
}

WideBuilder::WideBuilder(Function& function, const ShapeAnalysis& shapes, const VectorTarget& target)
    : IRBuilder<>(function.getContext()), shapes_(shapes), target_(target), function_(function) {}

void WideBuilder::startAt(Instruction& instruction) {
  SetInsertPoint(&instruction);
  usedTemporaries_ = 0;
}

Leaves WideBuilder::leavesOf(Value* scalar) {
  const Shape shape = shapeOf(scalar);
  const Leaves pieces = piecesOf(scalar);
  if (!shape.isExact() && pieces.empty()) return leaves_.lookup(scalar);
  Leaves& leaves = broadcasts_[{scalar, GetInsertBlock()}];
  if (!leaves.empty()) return leaves;
  if (!pieces.empty())
    leaves = fromMemoryOrder(*this, joinPieces(*this, pieces));
  else if (shape.isUniform())
    for (Value* leaf : splitIntoLeaves(scalar)) leaves.push_back(splat(leaf));
  else if (scalar->getType()->isPointerTy())
    leaves = {CreatePtrAdd(scalar, steps(getInt64Ty(), shape.stride))};
  else
    leaves = {CreateAdd(splat(scalar), steps(scalar->getType(), shape.stride))};
  return leaves;
}

Constant* WideBuilder::steps(Type* type, int64_t stride) const {
  SmallVector<Constant*, 16> values;
  for (uint64_t lane = 0; lane < width(); ++lane)
    values.push_back(ConstantInt::get(type, APInt(64, lane * stride).trunc(type->getIntegerBitWidth())));
  return ConstantVector::get(values);
}

Value* WideBuilder::laneBits(Value* vector) {
  return CreateZExt(CreateBitCast(vector, getIntNTy(width())), getInt32Ty());
}

Leaves WideBuilder::splitIntoLeaves(Value* scalar) {
  Type* type = scalar->getType();
  if (type->isVoidTy()) return {};
  if (isLeaf(type)) return {scalar};
  Leaves leaves;
  for (unsigned i = 0; i < partCount(type); ++i)
    append_range(leaves,
                 splitIntoLeaves(type->isVectorTy() ? CreateExtractElement(scalar, i) : CreateExtractValue(scalar, i)));
  return leaves;
}

Value* WideBuilder::joinLeaves(Type* type, ArrayRef<Value*> leaves) {
  if (isLeaf(type)) return leaves.front();
  Value* whole = PoisonValue::get(type);
  for (unsigned i = 0; i < partCount(type); ++i) {
    const size_t count = leafTypes(partType(type, i)).size();
    Value* part = joinLeaves(partType(type, i), leaves.take_front(count));
    whole = type->isVectorTy() ? CreateInsertElement(whole, part, i) : CreateInsertValue(whole, part, i);
    leaves = leaves.drop_front(count);
  }
  return whole;
}

Value* WideBuilder::newTemporary() {
  if (usedTemporaries_ == temporaries_.size()) {
    BasicBlock& entry = function_.getEntryBlock();
    AllocaInst* slot = IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(getInt128Ty(), width()));
    slot->setAlignment(Align(uint64_t{4} * width()));
    markTemporary(*temporaries_.emplace_back(slot));
  }
  return temporaries_[usedTemporaries_++];
}

LaneArray WideBuilder::toMemory(Value* vector) {
  Type* element = vector->getType()->getScalarType();
  Value* source = isa<ZExtInst, SExtInst>(vector) ? cast<CastInst>(vector)->getOperand(0) : vector;
  if (auto* load = dyn_cast<LoadInst>(source); load && load->hasMetadata(LLVMContext::MD_invariant_load))
    return {load->getPointerOperand(), load->getType()->getScalarType(), element, isa<SExtInst>(vector)};

  const LaneArray array{newTemporary(), addressable(element), element};
  // Volatile, or the code generator turns the loads back into extracts.
  CreateAlignedStore(CreateZExtOrBitCast(vector, wide(array.stored)), array.start, Align(1), /*isVolatile=*/true);
  return array;
}

Value* WideBuilder::loadLane(const LaneArray& array, Value* lane) {
  Value* address = CreateGEP(array.stored, array.start, CreateZExt(lane, getInt64Ty()));
  Value* value = CreateAlignedLoad(array.stored, address, Align(1));
  return array.stored == array.element ? value : CreateIntCast(value, array.element, array.isSigned);
}

Value* WideBuilder::fillInactive(Value* vector) {
  if (!mask_) return vector;
  Value* active = vectorOf(mask_);
  Value* first = CreateBinaryIntrinsic(Intrinsic::cttz, laneBits(active), getTrue());
  return CreateSelect(active, vector, splat(loadLane(toMemory(vector), first)));
}

BasicBlock* WideBuilder::splitHere() {
  BasicBlock* head = GetInsertBlock();
  BasicBlock* rest = head->splitBasicBlock(GetInsertPoint());
  head->getTerminator()->eraseFromParent();
  SetInsertPoint(head);
  return rest;
}

void WideBuilder::forEachLane(Walk walk, function_ref<void(Value*)> body) {
  foldLanes(walk, {}, [&](Value* lane, const Leaves&) {
    body(lane);
    return Leaves();
  });
}

Leaves WideBuilder::merge(ArrayRef<Value*> first, BasicBlock* firstEnd, ArrayRef<Value*> second,
                          BasicBlock* secondEnd) {
  Leaves merged;
  for (const auto [a, b] : zip_equal(first, second)) {
    PHINode* phi = CreatePHI(a->getType(), 2);
    phi->addIncoming(a, firstEnd);
    phi->addIncoming(b, secondEnd);
    merged.push_back(phi);
  }
  return merged;
}

Leaves WideBuilder::foldLanes(Walk walk, Leaves initial, function_ref<Leaves(Value*, Leaves)> body) {
  if (walk == Walk::Unrolled && !mask_) {
    for (unsigned lane = 0; lane < width(); ++lane) initial = body(getInt32(lane), initial);
    return initial;
  }
  Value* active = mask_ ? laneBits(vectorOf(mask_)) : getInt32(maskTrailingOnes<uint32_t>(width()));
  BasicBlock* before = GetInsertBlock();
  BasicBlock* rest = splitHere();
  BasicBlock* loop = BasicBlock::Create(getContext(), "lanes", &function_, rest);
  // What is safe to run with no lane active has no guard before it.
  CreateCondBr(CreateIsNotNull(active), loop, rest);
  SetInsertPoint(loop);
  PHINode* state = CreatePHI(getInt32Ty(), 2);
  const Leaves carried = merge(initial, before, initial, loop);
  Leaves made;
  Value* next = nullptr;
  Value* again = nullptr;
  if (walk == Walk::Dense || !mask_) {
    state->addIncoming(getInt32(0), before);
    BasicBlock* run = BasicBlock::Create(getContext(), "lane", &function_, rest);
    BasicBlock* done = BasicBlock::Create(getContext(), "lane.done", &function_, rest);
    CreateCondBr(mask_ ? CreateTrunc(CreateLShr(active, state), getInt1Ty()) : getTrue(), run, done);
    SetInsertPoint(run);
    made = body(state, carried);
    BasicBlock* ran = CreateBr(done)->getParent();
    SetInsertPoint(done);
    made = merge(made, ran, carried, loop);
    next = CreateAdd(state, getInt32(1), "", true, true);
    again = CreateICmpNE(next, getInt32(width()));
  } else {
    state->addIncoming(active, before);
    made = body(CreateBinaryIntrinsic(Intrinsic::cttz, state, getTrue()), carried);
    next = CreateAnd(state, CreateSub(state, getInt32(1)));
    again = CreateIsNotNull(next);
  }
  BasicBlock* latch = CreateCondBr(again, loop, rest)->getParent();
  state->addIncoming(next, latch);
  for (const auto [phi, value] : zip_equal(carried, made)) {
    cast<PHINode>(phi)->setIncomingValue(1, value);
    cast<PHINode>(phi)->setIncomingBlock(1, latch);
  }
  SetInsertPoint(rest, rest->begin());
  return merge(initial, before, made, latch);
}

Leaves WideBuilder::choose(Value* condition, function_ref<Leaves()> likely, function_ref<Leaves()> unlikely) {
  BasicBlock* rest = splitHere();
  const std::array sides{BasicBlock::Create(getContext(), "fast", &function_, rest),
                         BasicBlock::Create(getContext(), "slow", &function_, rest)};
  CreateCondBr(condition, sides[0], sides[1], MDBuilder(getContext()).createBranchWeights(15, 1));
  const auto emit = [&](BasicBlock* side, function_ref<Leaves()> body) {
    SetInsertPoint(BranchInst::Create(rest, side));
    Leaves result = body();
    return std::pair(result, GetInsertBlock());
  };
  const auto [first, firstEnd] = emit(sides[0], likely);
  const auto [second, secondEnd] = emit(sides[1], unlikely);
  SetInsertPoint(rest, rest->begin());
  return merge(first, firstEnd, second, secondEnd);
}

}  // namespace weft::compiler
