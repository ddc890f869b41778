#include "compiler/vectorizer/emulate_sub_groups.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "abi/collectives.h"
#include "abi/kernel_abi.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/vectorizer/combine_lanes.hpp"
#include "compiler/vectorizer/flow_graph.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Where a work-item is: before every place, at one of them by its number, or beyond them at a barrier or its end.
constexpr uint32_t kRunning = 0;
constexpr uint32_t kOutOfTheWay = UINT32_MAX;

// A sub-group's record has these arrays, each this many bytes for each work-item from its start.
enum Part : uint8_t {
  kOffered = 0,
  kTaken = 8,  // a copy of what was offered, made when the work-items are let go
  kPlaces = 16,
  kLetGo = 20,  // two masks: who was let go last, and who of them has yet to take its result
};
static_assert(kLetGo + sizeof(uint32_t) == kExchangeItemBytes);

// The collectives, and the branches that end an iteration of a loop around one, in the order of their places.
SmallVector<Instruction*> findPlaces(Function& entry, const SmallPtrSetImpl<const BasicBlock*>& madeHeaders) {
  const FlowGraph graph(entry);
  SmallPtrSet<const Instruction*, 8> iterationEnds;
  for (const CallInst* call : findCollectives(entry))
    for (const Loop* loop = graph[graph.nodeOf(call->getParent())].loop; loop; loop = loop->getParentLoop())
      if (!madeHeaders.contains(loop->getHeader())) iterationEnds.insert(loop->getLoopLatch()->getTerminator());
  SmallVector<Instruction*> places;
  for (unsigned node = 0; node < graph.size(); ++node)
    if (graph[node].kind == FlowGraph::Kind::Block)
      for (Instruction& instruction : *graph[node].block)
        if (isCollective(instruction) || iterationEnds.contains(&instruction)) places.push_back(&instruction);
  return places;
}

class Emulator {
 public:
  Emulator(Function& entry, unsigned size) : entry_(entry), size_(size), builder_(entry.getContext()) {}

  void run(ArrayRef<Instruction*> places) {
    builder_.SetInsertPoint(entry_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder_.SetCurrentDebugLocation({});
    Value* item = query(Builtin::LocalLinearId, {});
    lane_ = builder_.CreateAnd(item, size_ - 1);
    if (Function* lane = entry_.getParent()->getFunction(kSubGroupLaneSymbol))
      for (User* call : make_early_inc_range(lane->users())) replace(*cast<Instruction>(call), lane_);
    if (places.empty()) return;

    findRecord(builder_.CreateSub(item, lane_));
    stepAsideAtBarriers();
    for (const auto [index, place] : enumerate(places)) {
      builder_.SetInsertPoint(place);
      auto* call = dyn_cast<CallInst>(place);
      Value* offer = call && call->arg_size() > 0 ? call->getArgOperand(0) : nullptr;
      meet(builder_.getInt32(index + 1), offer);
      if (call) replace(*call, offer ? resultOf(*call) : nullptr);
    }
  }

 private:
  static void replace(Instruction& call, Value* result) {
    if (result) call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }

  Value* query(Builtin function, ArrayRef<Value*> dimension) {
    const SmallVector<Type*> parameters(dimension.size(), builder_.getInt32Ty());
    const FunctionCallee callee = entry_.getParent()->getOrInsertFunction(
        symbolOf(function), FunctionType::get(builder_.getInt64Ty(), parameters, false));
    return builder_.CreateTrunc(builder_.CreateCall(callee, dimension), builder_.getInt32Ty());
  }

  void findRecord(Value* firstItem) {
    Value* items = builder_.getInt32(1);
    for (unsigned d = 0; d < 3; ++d) items = builder_.CreateMul(items, query(Builtin::LocalSize, builder_.getInt32(d)));
    count_ = builder_.CreateSub(items, firstItem);
    Value* memory =
        builder_.CreateCall(entry_.getParent()->getOrInsertFunction(kExchangeSymbol, builder_.getPtrTy(kLocalSpace)));
    Value* offset = builder_.CreateAdd(builder_.CreateMul(firstItem, builder_.getInt32(kExchangeItemBytes)),
                                       builder_.getInt32(kExchangeGroupBytes));
    record_ = builder_.CreatePtrAdd(memory, offset);
    builder_.CreateStore(builder_.getInt32(0), waiting());
    moveTo(builder_.getInt32(kRunning));
  }

  Value* part(Part start) { return builder_.CreatePtrAdd(record_, builder_.getInt32(start * size_)); }
  Value* waiting() { return builder_.CreateConstGEP1_32(builder_.getInt32Ty(), part(kLetGo), 1); }
  Value* loadAll(Type* element, Part start) {
    return builder_.CreateAlignedLoad(FixedVectorType::get(element, size_), part(start), Align(1));
  }
  void moveTo(Value* place) { builder_.CreateStore(place, builder_.CreateGEP(place->getType(), part(kPlaces), lane_)); }
  Value* asBits(Value* lanes) {
    return builder_.CreateZExt(builder_.CreateBitCast(lanes, builder_.getIntNTy(size_)), builder_.getInt32Ty());
  }

  void stepAsideAtBarriers() {
    SmallVector<Instruction*> stops;
    for (Instruction& instruction : instructions(entry_))
      if (isa<ReturnInst, UnreachableInst>(instruction) || markerOf(instruction) == Marker::Barrier ||
          builtinOf(instruction).id == Builtin::Barrier)
        stops.push_back(&instruction);
    for (Instruction* stop : stops) {
      builder_.SetInsertPoint(stop);
      moveTo(builder_.getInt32(kOutOfTheWay));
      if (stop->isTerminator()) continue;
      builder_.SetInsertPoint(stop->getNextNode());
      moveTo(builder_.getInt32(kRunning));
    }
  }

  // Waits at the builder's place, and leaves the builder where the work-item goes on.
  void meet(ConstantInt* place, Value* offer) {
    Type* word = builder_.getInt32Ty();
    if (offer && offer->getType()->isIntegerTy(1)) offer = builder_.CreateZExt(offer, word);
    // Every offer has a slot of one size, as work-items at other places may be offering other types.
    Type* slot = builder_.getInt64Ty();
    Type* bits = offer ? builder_.getIntNTy(offer->getType()->getScalarSizeInBits()) : nullptr;
    if (offer)
      builder_.CreateStore(builder_.CreateZExt(builder_.CreateBitCast(offer, bits), slot),
                           builder_.CreateGEP(slot, part(kOffered), lane_));
    moveTo(place);

    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint(), "met");
    BasicBlock* wait = BasicBlock::Create(entry_.getContext(), "wait", &entry_, after);
    BasicBlock* look = BasicBlock::Create(entry_.getContext(), "look", &entry_, after);
    BasicBlock* letGo = BasicBlock::Create(entry_.getContext(), "let.go", &entry_, after);
    before->getTerminator()->setSuccessor(0, wait);

    builder_.SetInsertPoint(wait);
    createMarker(builder_, Marker::Yield);
    Value* own = builder_.CreateShl(builder_.getInt32(1), lane_);
    Value* others = builder_.CreateLoad(word, waiting());
    builder_.CreateCondBr(builder_.CreateIsNotNull(builder_.CreateAnd(others, own)), after, look);

    builder_.SetInsertPoint(look);
    Value* exists = builder_.CreateICmpULT(builder_.CreateStepVector(FixedVectorType::get(word, size_)),
                                           builder_.CreateVectorSplat(size_, count_));
    Value* places = builder_.CreateSelect(exists, loadAll(word, kPlaces),
                                          builder_.CreateVectorSplat(size_, builder_.getInt32(kOutOfTheWay)));
    Value* here = builder_.CreateVectorSplat(size_, place);
    Value* behind = builder_.CreateOr(asBits(builder_.CreateICmpULT(places, here)), others);
    builder_.CreateCondBr(builder_.CreateIsNull(behind), letGo, wait);

    builder_.SetInsertPoint(letGo);
    Value* present = asBits(builder_.CreateICmpEQ(places, here));
    builder_.CreateStore(present, part(kLetGo));
    builder_.CreateStore(present, waiting());
    if (offer)
      builder_.CreateAlignedStore(builder_.CreateTrunc(loadAll(slot, kOffered), FixedVectorType::get(bits, size_)),
                                  part(kTaken), Align(1));
    builder_.CreateBr(after);

    builder_.SetInsertPoint(after->begin());
    builder_.CreateStore(builder_.CreateAnd(builder_.CreateLoad(word, waiting()), builder_.CreateNot(own)), waiting());
    moveTo(builder_.getInt32(kRunning));
  }

  Value* resultOf(CallInst& call) {
    Type* word = builder_.getInt32Ty();
    if (collectiveOf(call) == Collective::Shuffle)
      return builder_.CreateLoad(
          word, builder_.CreateGEP(word, part(kTaken), builder_.CreateAnd(call.getArgOperand(1), size_ - 1)));
    Value* present = builder_.CreateLoad(word, part(kLetGo));
    if (collectiveOf(call) == Collective::Ballot)
      return builder_.CreateAnd(present, asBits(builder_.CreateIsNotNull(loadAll(word, kTaken))));
    Value* active = builder_.CreateBitCast(builder_.CreateTrunc(present, builder_.getIntNTy(size_)),
                                           FixedVectorType::get(builder_.getInt1Ty(), size_));
    return builder_.CreateExtractElement(
        combineLanes(builder_, call, loadAll(call.getType(), kTaken), call.getArgOperand(2), active), lane_);
  }

  Function& entry_;
  unsigned size_;
  IRBuilder<> builder_;
  Value* lane_ = nullptr;
  Value* count_ = nullptr;  // of the group's work-items from this sub-group's first on
  Value* record_ = nullptr;
};

}  // namespace

void emulateSubGroups(Function& entry, unsigned subGroupSize, const SmallPtrSetImpl<const BasicBlock*>& madeHeaders) {
  Emulator(entry, subGroupSize).run(findPlaces(entry, madeHeaders));
}

}  // namespace weft::compiler
