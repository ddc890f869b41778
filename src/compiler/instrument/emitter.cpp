#include "compiler/instrument/emitter.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/address_spaces.hpp"
#include "abi/builtins.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/memory_model.hpp"
#include "compiler/instrument/notes.hpp"
#include "compiler/passes/gang_calls.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

Value* query(IRBuilderBase& builder, Builtin function, unsigned dimension) {
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(symbolOf(function), builder.getInt64Ty(), builder.getInt32Ty()),
                            builder.getInt32(dimension));
}

}  // namespace

CheckEmitter::CheckEmitter(Function& entry, const KernelInfo& kernel, check::FaultSet kinds, CheckTables& tables)
    : entry_(entry), kernel_(kernel), kinds_(kinds), tables_(tables), frames_(*entry.getParent(), tables.frames) {
  tables_.objects.resize(objectOfArgument(kernel.args.size()));
  for (const auto [index, arg] : enumerate(kernel.args)) tables_.objects[objectOfArgument(index)].name = arg.name;
}

uint32_t CheckEmitter::addSite(const Instruction& at, CheckSite site) {
  // The compiler's own code, such as the copy of a struct that is passed by value, counts as part of what follows it.
  const Instruction* located = &at;
  while (located->getNextNode() && (!located->getDebugLoc() || located->getDebugLoc().getLine() == 0))
    located = located->getNextNode();
  site.frame = frameOf(located->getDebugLoc().get());
  tables_.sites.push_back(std::move(site));
  return tables_.sites.size() - 1;
}

uint32_t CheckEmitter::addObject(CheckObject object) {
  tables_.objects.push_back(std::move(object));
  return tables_.objects.size() - 1;
}

Value* CheckEmitter::staging() {
  if (staging_) return staging_;
  IRBuilder<> builder = top();
  staging_ = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), kMaxAlignment));
  staging_->setAlignment(Align(alignof(uint64_t)));
  setUnchecked(*staging_);
  return staging_;
}

Value* CheckEmitter::workItem() {
  if (workItem_) return workItem_;
  IRBuilder<> builder = top();
  const bool local = kernel_.sharesWithinGroup;
  for (const unsigned d : {2, 1, 0}) {
    Value* id = query(builder, local ? Builtin::LocalId : Builtin::GlobalId, d);
    if (!local) id = builder.CreateSub(id, query(builder, Builtin::GlobalOffset, d));
    if (workItem_) {
      Value* size = query(builder, local ? Builtin::LocalSize : Builtin::GlobalSize, d);
      id = builder.CreateAdd(builder.CreateMul(workItem_, size), id);
    }
    workItem_ = id;
  }
  return workItem_;
}

CallInst* CheckEmitter::ask(CallInst*& answer, StringRef symbol, Type* type) {
  if (answer) return answer;
  auto* getter = cast<Function>(entry_.getParent()->getOrInsertFunction(symbol, type).getCallee());
  getter->setDoesNotAccessMemory();
  getter->setDoesNotThrow();
  getter->setWillReturn();
  getter->setSpeculatable();
  return answer = top().CreateCall(getter);
}

// The watcher is an integer, not a pointer, so that no analysis takes it for memory that the kernel might reach.
Value* CheckEmitter::watcher() { return ask(watcher_, kCheckWatcher, top().getInt64Ty()); }

Value* CheckEmitter::shadowOf(uint32_t object) {
  Value*& start = shadowStarts_[object];
  if (start) return start;
  IRBuilder<> builder(ask(shadows_, kCheckShadows, top().getPtrTy(kConstantSpace))->getNextNode());
  Type* pointer = builder.getPtrTy(kGlobalSpace);
  LoadInst* load = builder.CreateLoad(pointer, builder.CreateConstInBoundsGEP1_64(pointer, shadows_, object));
  markStartOfShadow(*load);
  return start = load;
}

Value* CheckEmitter::isWatched(IRBuilderBase& builder, uint32_t site) {
  Value* table = ask(watchedSites_, kCheckWatchedSites, builder.getPtrTy(kConstantSpace));
  Type* byte = builder.getInt8Ty();
  return builder.CreateIsNotNull(builder.CreateLoad(byte, builder.CreateConstInBoundsGEP1_64(byte, table, site)));
}

// Loads from the tables may then be hoisted out of any branch.
void CheckEmitter::finish() {
  if (watchedSites_) watchedSites_->addDereferenceableRetAttr(tables_.sites.size());
  if (!shadows_) return;
  shadows_->addDereferenceableRetAttr(tables_.objects.size() * sizeof(void*));
  shadows_->addRetAttr(Attribute::getWithAlignment(entry_.getContext(), Align(alignof(void*))));
}

void CheckEmitter::callForGang(IRBuilderBase& builder, StringRef symbol, uint32_t site, ArrayRef<Value*> operands) {
  SmallVector<Value*> all{workItem()};
  append_range(all, operands);
  createGangCall(builder, symbol, site, watcher(), all);
}

CallInst* CheckEmitter::call(IRBuilderBase& builder, StringRef symbol, Type* result, uint32_t site,
                             ArrayRef<Value*> operands) {
  SmallVector<Value*> all{builder.getInt32(site), workItem()};
  append_range(all, operands);
  if (symbol != kCheckFault) all.push_back(watcher());
  SmallVector<Type*> types;
  for (const Value* operand : all) types.push_back(operand->getType());
  FunctionCallee callee = entry_.getParent()->getOrInsertFunction(symbol, FunctionType::get(result, types, false));
  auto& function = *cast<Function>(callee.getCallee());
  function.setDoesNotThrow();
  // These calls leave the kernel's memory alone. The runtime's other functions may change it.
  CallInst* made = builder.CreateCall(callee, all);
  if (is_contained({kCheckFault, kCheckAccess, kCheckWrite, kCheckImageRead, kCheckUnsetCopy, kCheckKeepUnset,
                    kCheckMoveUnset, kCheckMakeNan, kCheckStoreNan},
                   symbol)) {
    function.setMemoryEffects(MemoryEffects::inaccessibleMemOnly() | MemoryEffects::argMemOnly(ModRefInfo::Ref));
    markLaneIndependent(*made);
  }
  return made;
}

void CheckEmitter::report(IRBuilderBase& builder, Value* site, Value* problem, const FaultOperands& operands) {
  const auto orZero = [&](Value* value, unsigned bits) { return value ? value : builder.getIntN(bits, 0); };
  CallInst* fault =
      call(builder, kCheckFault, builder.getVoidTy(), 0,
           {problem, orZero(operands.object, 32), orZero(operands.first, 64), orZero(operands.second, 64)});
  fault->setArgOperand(0, site);
  fault->addFnAttr(Attribute::Cold);
}

void CheckEmitter::reportIf(IRBuilderBase& builder, Value* condition, Problem problem, uint32_t site,
                            const FaultOperands& operands) {
  rarely(builder, condition, [&] {
    report(builder, builder.getInt32(site), builder.getInt32(static_cast<uint32_t>(problem)), operands);
    return nullptr;
  });
}

void enterRareBranch(IRBuilderBase& builder, Value* condition) {
  const DebugLoc location = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/false,
                                                   MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  builder.SetCurrentDebugLocation(location);
}

Value* rarely(IRBuilderBase& builder, Value* condition, function_ref<Value*()> body, Value* otherwise) {
  if (condition == builder.getFalse()) return otherwise;
  Instruction& next = *builder.GetInsertPoint();
  BasicBlock* before = builder.GetInsertBlock();
  enterRareBranch(builder, condition);
  Value* value = body();
  BasicBlock* end = builder.GetInsertBlock();
  const DebugLoc location = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(next.getParent(), next.getIterator());
  builder.SetCurrentDebugLocation(location);
  if (!otherwise) return nullptr;
  PHINode* result = PHINode::Create(otherwise->getType(), 2, "", next.getParent()->begin());
  result->addIncoming(value, end);
  result->addIncoming(otherwise, before);
  return result;
}

Value* anyBit(IRBuilderBase& builder, Value* bits) {
  if (const auto* constant = dyn_cast<Constant>(bits); constant && constant->isNullValue()) return builder.getFalse();
  return builder.CreateIsNotNull(bits->getType()->isVectorTy() ? builder.CreateOrReduce(bits) : bits);
}

Value* shuffleAlike(IRBuilderBase& builder, const ShuffleVectorInst& shuffle, Value* first, Value* second) {
  SmallVector<int> mask;
  SmallVector<Constant*> kept;
  for (const int source : shuffle.getShuffleMask()) {
    mask.push_back(std::max(source, 0));
    kept.push_back(ConstantInt::getSigned(first->getType()->getScalarType(), source < 0 ? 0 : -1));
  }
  return builder.CreateAnd(builder.CreateShuffleVector(first, second, mask), ConstantVector::get(kept));
}

}  // namespace weft::compiler
