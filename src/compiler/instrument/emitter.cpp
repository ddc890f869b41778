#include "compiler/instrument/emitter.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/builtins.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Units are linked, and so listed, in the order that the program has them.
uint32_t unitOf(const Module& module, const DIScope* scope) {
  const auto* inner = dyn_cast_or_null<DILocalScope>(scope);
  const DIScope* unit = inner ? inner->getSubprogram()->getUnit() : scope;
  for (const auto [index, candidate] : enumerate(module.debug_compile_units()))
    if (candidate == unit) return index;
  return 0;
}

Value* query(IRBuilderBase& builder, Builtin function, unsigned dimension) {
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(symbolOf(function), builder.getInt64Ty(), builder.getInt32Ty()),
                            builder.getInt32(dimension));
}

}  // namespace

CheckEmitter::CheckEmitter(Function& entry, const KernelInfo& kernel, check::FaultSet kinds, CheckTables& tables)
    : entry_(entry), kernel_(kernel), kinds_(kinds), tables_(tables) {
  tables_.frames.emplace_back();
  tables_.objects.resize(objectOfArgument(kernel.args.size()));
  for (const auto [index, arg] : enumerate(kernel.args)) tables_.objects[objectOfArgument(index)].name = arg.name;
}

uint32_t CheckEmitter::addSite(const Instruction& at, CheckSite site) {
  // The compiler's own code, such as the copy of a struct that is passed by value, counts as part of what follows it.
  const Instruction* located = &at;
  while (located->getNextNode() && (!located->getDebugLoc() || located->getDebugLoc().getLine() == 0))
    located = located->getNextNode();
  site.frame = frameOf(located->getDebugLoc().get());
  tables_.sites.push_back(site);
  return tables_.sites.size() - 1;
}

uint32_t CheckEmitter::addObject(CheckObject object) {
  tables_.objects.push_back(std::move(object));
  return tables_.objects.size() - 1;
}

uint32_t CheckEmitter::frameOf(const DILocation* location) {
  if (!location) return 0;
  if (const uint32_t known = frames_.lookup(location)) return known;
  const StringRef function = location->getScope()->getSubprogram()->getName();
  // Clang calls a kernel's body from a stub of the same name.
  const DILocation* call = location->getInlinedAt();
  if (call && !call->getInlinedAt() && call->getScope()->getSubprogram()->getName() == function) call = nullptr;
  const uint32_t caller = frameOf(call);
  tables_.frames.push_back({unitOf(*entry_.getParent(), location->getScope()), location->getFilename().str(),
                            location->getLine(), location->getColumn(), function.str(), caller});
  return frames_[location] = tables_.frames.size() - 1;
}

uint32_t CheckEmitter::frameOf(const DIGlobalVariable& variable) {
  tables_.frames.push_back(
      {unitOf(*entry_.getParent(), variable.getScope()), variable.getFilename().str(), variable.getLine()});
  return tables_.frames.size() - 1;
}

Value* CheckEmitter::staging() {
  if (staging_) return staging_;
  IRBuilder<> builder = top();
  staging_ = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), kMaxAlignment));
  staging_->setAlignment(Align(alignof(uint64_t)));
  markTemporary(*staging_);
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

// The watcher is an integer, not a pointer, so that no analysis takes it for memory that the kernel might reach.
Value* CheckEmitter::watcher() {
  if (watcher_) return watcher_;
  IRBuilder<> builder = top();
  auto* getter =
      cast<Function>(entry_.getParent()->getOrInsertFunction(kCheckWatcher, builder.getInt64Ty()).getCallee());
  getter->setDoesNotAccessMemory();
  getter->setDoesNotThrow();
  getter->setWillReturn();
  getter->setSpeculatable();
  return watcher_ = builder.CreateCall(getter);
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
  if (is_contained({kCheckFault, kCheckRead, kCheckWrite, kCheckAtomic, kCheckAtomicRead, kCheckImageRead}, symbol))
    function.setMemoryEffects(MemoryEffects::inaccessibleMemOnly() | MemoryEffects::argMemOnly(ModRefInfo::Ref));
  return builder.CreateCall(callee, all);
}

void CheckEmitter::report(IRBuilderBase& builder, Value* site, Value* problem, const FaultOperands& operands) {
  const auto orZero = [&](Value* value, unsigned bits) { return value ? value : builder.getIntN(bits, 0); };
  CallInst* fault =
      call(builder, kCheckFault, builder.getVoidTy(), 0,
           {problem, orZero(operands.object, 32), orZero(operands.first, 64), orZero(operands.second, 64)});
  fault->setArgOperand(0, site);
  fault->addFnAttr(Attribute::Cold);
  markLaneIndependent(*fault);
}

void CheckEmitter::reportIf(IRBuilderBase& builder, Value* condition, Problem problem, uint32_t site,
                            const FaultOperands& operands) {
  if (condition == builder.getFalse()) return;
  Instruction& next = *builder.GetInsertPoint();
  enterRareBranch(builder, condition);
  report(builder, builder.getInt32(site), builder.getInt32(static_cast<uint32_t>(problem)), operands);
  builder.SetInsertPoint(next.getParent(), next.getIterator());
}

void enterRareBranch(IRBuilderBase& builder, Value* condition) {
  const DebugLoc location = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/false,
                                                   MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  builder.SetCurrentDebugLocation(location);
}

Value* anyBit(IRBuilderBase& builder, Value* bits) {
  if (const auto* constant = dyn_cast<Constant>(bits); constant && constant->isNullValue()) return builder.getFalse();
  return builder.CreateIsNotNull(bits->getType()->isVectorTy() ? builder.CreateOrReduce(bits) : bits);
}

}  // namespace weft::compiler
