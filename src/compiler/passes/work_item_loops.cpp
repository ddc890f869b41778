#include "compiler/passes/work_item_loops.hpp"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <memory>

#include "abi/kernel_abi.hpp"
#include "compiler/analysis/group_uniformity.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/passes/entry_function.hpp"
#include "compiler/passes/gang_loop.hpp"
#include "compiler/passes/live_values.hpp"
#include "compiler/passes/place_memory.hpp"
#include "compiler/passes/work_item_functions.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Marker::Gang with this dimension stands for the gang's index until the loops exist.
constexpr unsigned kGangIndex = 3;

// Where a gang starts: point 0 is the kernel's first block, each barrier adds one, and then each yield.
struct ResumePoint {
  BasicBlock* stop;  // ends at the barrier
  BasicBlock* start;
  BasicBlock* reload = nullptr;
  unsigned region = 0;
};

struct Region {
  BasicBlock* before = nullptr;  // runs once, ahead of the loop
  BasicBlock* gangDone = nullptr;
  std::unique_ptr<GangLoop> loop;
  Value* record = nullptr;
};

// Whether every path brings one of the reloads, so that the slot holds the value already.
bool isAlwaysOneOf(Value* value, const SmallPtrSetImpl<Value*>& reloads, const Value& original) {
  SmallSetVector<Value*, 8> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (reloads.contains(sources[next])) continue;
    auto* phi = dyn_cast<PHINode>(sources[next]);
    if (!phi || phi == &original) return false;
    sources.insert_range(phi->incoming_values());
  }
  return true;
}

class LoopBuilder {
 public:
  LoopBuilder(Function& entry, const VariantKey& key, unsigned width, bool notesGang)
      : entry_(entry), key_(key), width_(width), notesGang_(notesGang), builder_(entry.getContext()) {}

  WorkItemLoops run() {
    removeUnreachableBlocks(entry_);
    splitAtBarriers();
    const bool hasBarriers = points_.size() > 1;
    createPrologue(hasBarriers);

    SmallVector<BasicBlock*> resumeBlocks;
    for (const ResumePoint& point : drop_begin(points_)) resumeBlocks.push_back(point.start);
    const SmallVector<LiveValue> kept = findValuesToKeep(*prologue_, resumeBlocks);
    SmallVector<bool> keptOnce(kept.size());
    if (hasBarriers) {
      const GroupUniformity uniformity(entry_);
      inStep_ =
          !yields() && all_of(drop_begin(points_), [&](const ResumePoint& p) { return uniformity.isUniform(*p.stop); });
      for (const auto [once, live] : zip(keptOnce, kept)) once = inStep_ && uniformity.isUniform(*live.value);
    }

    findRegions();
    buildLoops();
    for (const auto [live, once] : zip(kept, keptOnce)) keep(live, once);
    resolveMarkers();
    DominatorTree dominators(entry_);
    PromoteMemToReg(variables_, dominators);
    return {record_.size(), hasBarriers};
  }

 private:
  BasicBlock* newBlock(const Twine& name) { return BasicBlock::Create(entry_.getContext(), name, &entry_); }
  bool yields() const { return firstYield_ < points_.size(); }
  ConstantInt* finished() { return builder_.getInt32(points_.size()); }

  AllocaInst* newVariable(Type* type) {
    return variables_.emplace_back(IRBuilder<>(prologue_, prologue_->begin()).CreateAlloca(type));
  }

  void splitAtBarriers() {
    points_.push_back({nullptr, &entry_.getEntryBlock()});
    SmallVector<Instruction*> barriers;
    for (Instruction& instruction : instructions(entry_))
      if (is_contained({Marker::Barrier, Marker::Yield}, markerOf(instruction))) barriers.push_back(&instruction);
    // Last to first, so that each split moves only what lies before the next barrier.
    for (Instruction* barrier : reverse(barriers)) barrier->getParent()->splitBasicBlock(barrier, "resume");
    for (const Marker kind : {Marker::Barrier, Marker::Yield}) {
      firstYield_ = points_.size();
      for (Instruction* barrier : barriers)
        if (markerOf(*barrier) == kind)
          points_.push_back({barrier->getParent()->getSinglePredecessor(), barrier->getParent()});
    }
    for (Instruction* barrier : barriers) barrier->eraseFromParent();
  }

  void createPrologue(bool hasBarriers) {
    BasicBlock* body = points_.front().start;
    prologue_ = BasicBlock::Create(entry_.getContext(), "prologue", &entry_, body);
    builder_.SetInsertPoint(prologue_);
    scratch_ = loadContextField(builder_, builder_.getPtrTy(), offsetof(WorkContext, scratch));
    if (notesGang_) gangPlace_ = loadContextField(builder_, builder_.getPtrTy(), offsetof(WorkContext, gang));
    for (unsigned d = 0; d < 3; ++d) extents_[d] = boxExtent(builder_, key_, d);
    // Stands in for the record's size, which is known only at the end.
    recordBytes_ = cast<Instruction>(builder_.CreateFreeze(PoisonValue::get(builder_.getInt64Ty())));
    builder_.CreateBr(body);

    builder_.SetInsertPoint(body, body->begin());
    Value* gang = hasBarriers ? createMarker(builder_, Marker::Gang, builder_.getInt32(kGangIndex))
                              : static_cast<Value*>(builder_.getInt32(0));
    placePrivateArrays(*cast<Instruction>(recordOf(gang)), record_, hasBarriers);
    for (Instruction& instruction : make_early_inc_range(instructions(entry_)))
      if (isa<AllocaInst>(instruction)) instruction.moveBefore(prologue_->begin());
  }

  Value* recordOf(Value* gang) {
    return builder_.CreatePtrAdd(scratch_,
                                 builder_.CreateMul(builder_.CreateZExt(gang, builder_.getInt64Ty()), recordBytes_));
  }

  void findRegions() {
    SmallPtrSet<BasicBlock*, 8> stops;
    for (const ResumePoint& point : drop_begin(points_)) stops.insert(point.stop);
    IntEqClasses sharing(points_.size());
    for (const auto [index, point] : enumerate(points_)) {
      SmallVector<BasicBlock*> pending{point.start};
      while (!pending.empty()) {
        BasicBlock* block = pending.pop_back_val();
        const auto [owner, isNew] = pointOfBlock_.try_emplace(block, index);
        if (!isNew)
          sharing.join(owner->second, index);
        else if (!stops.contains(block))
          append_range(pending, successors(block));
      }
    }
    for (unsigned index = firstYield_; index < points_.size(); ++index)
      sharing.join(pointOfBlock_.lookup(points_[index].stop), index);
    sharing.compress();
    regions_.resize(sharing.getNumClasses());
    for (const auto [index, point] : enumerate(points_)) point.region = sharing[index];
  }

  Region& regionOf(BasicBlock* block) { return regions_[points_[pointOfBlock_.lookup(block)].region]; }

  void buildLoops() {
    SmallVector<BasicBlock*> returns;
    for (BasicBlock& block : entry_)
      if (succ_empty(&block)) returns.push_back(&block);
    nextPoint_ = newVariable(builder_.getInt32Ty());
    if (yields()) {
      someYielded_ = newVariable(builder_.getInt1Ty());
      resumesYields_ = newVariable(builder_.getInt1Ty());
    }
    if (!inStep_) pointSlot_ = record_.reserve(sizeof(uint32_t), Align(alignof(uint32_t)));

    BasicBlock* dispatch = newBlock("dispatch");
    BasicBlock* exit = newBlock("exit");
    ReturnInst::Create(entry_.getContext(), exit);
    prologue_->getTerminator()->setSuccessor(0, dispatch);
    IRBuilder<>(prologue_->getTerminator()).CreateStore(builder_.getInt32(0), nextPoint_);
    builder_.SetInsertPoint(dispatch);
    Value* current = builder_.CreateLoad(builder_.getInt32Ty(), nextPoint_);
    builder_.CreateStore(finished(), nextPoint_);
    SwitchInst* choice = builder_.CreateSwitch(current, exit);

    for (unsigned region = 0; region < regions_.size(); ++region)
      buildRegion(region, current, points_.size() > 1 ? dispatch : exit);
    for (const auto [index, point] : enumerate(points_)) {
      choice->addCase(builder_.getInt32(index), regions_[point.region].before);
      if (point.stop) endTurn(*point.stop, builder_.getInt32(index));
    }
    for (BasicBlock* block : returns) endTurn(*block, finished());
  }

  void buildRegion(unsigned number, Value* current, BasicBlock* next) {
    Region& region = regions_[number];
    builder_.SetInsertPoint(region.before = newBlock("region"));
    if (yields()) builder_.CreateStore(builder_.getFalse(), resumesYields_);
    BasicBlock* round = builder_.CreateBr(newBlock("region.loop"))->getSuccessor(0);
    builder_.SetInsertPoint(round);
    if (yields()) builder_.CreateStore(builder_.getFalse(), someYielded_);
    region.loop = std::make_unique<GangLoop>(builder_, key_, width_, extents_);
    for (unsigned d = 0; d < 3 && notesGang_; ++d)
      if (Value* position = region.loop->position(d); !isa<Constant>(position))
        builder_.CreateStore(position, builder_.CreateConstInBoundsGEP1_64(position->getType(), gangPlace_, d),
                             /*isVolatile=*/true);
    region.record = recordOf(region.loop->index());
    region.gangDone = newBlock("gang.done");

    SmallVector<unsigned> own;
    for (const auto [index, point] : enumerate(points_)) {
      if (point.region != number) continue;
      own.push_back(index);
      BranchInst::Create(point.start, point.reload = newBlock("reload"));
    }
    SwitchInst* choice = inStep_ ? builder_.CreateSwitch(current, points_[own.pop_back_val()].reload)
                                 : switchOnOwnPoint(region, current);
    for (const unsigned index : own) choice->addCase(builder_.getInt32(index), points_[index].reload);

    builder_.SetInsertPoint(region.gangDone);
    region.loop->close(builder_);
    if (!yields()) {
      builder_.CreateBr(next);
      return;
    }
    builder_.CreateStore(builder_.getTrue(), resumesYields_);
    builder_.CreateCondBr(builder_.CreateLoad(builder_.getInt1Ty(), someYielded_), round, next);
  }

  // Gangs that have returned are passed over. So are those at another region's barrier, which get their turn later.
  SwitchInst* switchOnOwnPoint(const Region& region, Value* current) {
    Value* saved = builder_.CreateLoad(builder_.getInt32Ty(), slotAddress(region, pointSlot_));
    Value* point = builder_.CreateSelect(builder_.CreateIsNull(current), current, saved);
    if (yields()) {
      // Those at a barrier stay there for as long as any other has yielded.
      Value* hasYielded = builder_.CreateICmpUGE(saved, builder_.getInt32(firstYield_));
      point = builder_.CreateSelect(builder_.CreateLoad(builder_.getInt1Ty(), resumesYields_),
                                    builder_.CreateSelect(hasYielded, saved, finished()), point);
    }
    SwitchInst* choice = builder_.CreateSwitch(point, newBlock("gang.waits"));
    choice->addCase(finished(), region.gangDone);
    builder_.SetInsertPoint(choice->getDefaultDest());
    builder_.CreateStore(point, nextPoint_);
    builder_.CreateBr(region.gangDone);
    return choice;
  }

  void endTurn(BasicBlock& block, ConstantInt* point) {
    const Region& region = regionOf(&block);
    block.getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(&block);
    if (point != finished() && point->uge(firstYield_))
      builder_.CreateStore(builder_.getTrue(), someYielded_);
    else if (inStep_ || point != finished())
      builder_.CreateStore(point, nextPoint_);
    if (!inStep_) builder_.CreateStore(point, slotAddress(region, pointSlot_));
    builder_.CreateBr(region.gangDone);
  }

  Value* slotAddress(const Region& region, uint64_t offset) {
    return builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), region.record, offset);
  }

  // Saves a value at each barrier that it crosses, in the gang's record, or once for the group if all gangs agree.
  void keep(const LiveValue& live, bool once) {
    Type* type = live.value->getType();
    // A mask is kept with full-width elements, which is how registers hold it without AVX-512.
    Type* stored = type->isVectorTy() && type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type;
    const DataLayout& layout = entry_.getDataLayout();
    const Align alignment = std::min(layout.getABITypeAlign(stored), Align(64));
    AllocaInst* variable = once ? newVariable(stored) : nullptr;
    const uint64_t offset = once ? 0 : record_.reserve(layout.getTypeAllocSize(stored), alignment);
    const auto address = [&](const Region& region) { return once ? variable : slotAddress(region, offset); };

    SmallVector<Use*> uses(make_pointer_range(live.value->uses()));
    SSAUpdater updater;
    updater.Initialize(type, live.value->getName());
    updater.AddAvailableValue(live.value->getParent(), live.value);
    SmallPtrSet<Value*, 4> reloads;
    for (const unsigned barrier : live.barriers) {
      const ResumePoint& point = points_[barrier + 1];
      const Region& region = regions_[point.region];
      builder_.SetInsertPoint((once ? region.before : point.reload)->getTerminator());
      Value* reload = builder_.CreateAlignedLoad(stored, address(region), alignment);
      if (stored != type) reload = builder_.CreateIsNeg(reload);
      updater.AddAvailableValue(point.reload, reload);
      reloads.insert(reload);
    }
    for (Use* use : uses)
      if (isa<PHINode>(use->getUser()) || cast<Instruction>(use->getUser())->getParent() != live.value->getParent())
        updater.RewriteUse(*use);
    for (const unsigned barrier : live.barriers) {
      BasicBlock* stop = points_[barrier + 1].stop;
      Value* value = updater.GetValueAtEndOfBlock(stop);
      if (isAlwaysOneOf(value, reloads, *live.value)) continue;
      builder_.SetInsertPoint(stop->getTerminator());
      builder_.CreateAlignedStore(stored != type ? builder_.CreateSExt(value, stored) : value, address(regionOf(stop)),
                                  alignment);
    }
  }

  void resolveMarkers() {
    for (CallInst* call : findMarkers(entry_, Marker::Gang)) {
      const GangLoop& loop = *regionOf(call->getParent()).loop;
      const uint64_t dimension = cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
      builder_.SetInsertPoint(call);
      call->replaceAllUsesWith(dimension == kGangIndex ? builder_.CreateTrunc(loop.index(), call->getType(), "", true)
                                                       : loop.position(dimension));
      call->eraseFromParent();
    }
    recordBytes_->replaceAllUsesWith(builder_.getInt64(record_.size()));
    recordBytes_->eraseFromParent();
  }

  Function& entry_;
  const VariantKey& key_;
  unsigned width_;
  bool notesGang_;
  Value* gangPlace_ = nullptr;
  IRBuilder<> builder_;
  BasicBlock* prologue_ = nullptr;
  Value* scratch_ = nullptr;
  Instruction* recordBytes_ = nullptr;
  GangLoop::Extents extents_{};
  GangRecord record_;
  SmallVector<ResumePoint> points_;
  SmallVector<Region> regions_;
  DenseMap<BasicBlock*, unsigned> pointOfBlock_;  // one of the points that reach the block
  SmallVector<AllocaInst*> variables_;
  AllocaInst* nextPoint_ = nullptr;
  unsigned firstYield_ = 0;
  AllocaInst* someYielded_ = nullptr;    // in this round over the gangs, so another must follow
  AllocaInst* resumesYields_ = nullptr;  // this round only resumes the gangs that yielded
  // Whether all gangs surely stop at the same barrier. If not, each records its own in `pointSlot_`.
  bool inStep_ = true;
  uint64_t pointSlot_ = 0;
};

}  // namespace

WorkItemLoops addWorkItemLoops(Function& entry, const VariantKey& key, unsigned width, bool notesGang) {
  return LoopBuilder(entry, key, width, notesGang).run();
}

}  // namespace weft::compiler
