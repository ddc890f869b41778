#include "devices/cpu/check/passes/instrument.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "devices/cpu/check/passes/annotate.hpp"
#include "devices/cpu/check/passes/check_division.hpp"
#include "devices/cpu/check/passes/check_subscripts.hpp"
#include "devices/cpu/check/passes/notes.hpp"
#include "devices/cpu/check/passes/watch_group.hpp"
#include "devices/cpu/check/passes/watch_memory.hpp"
#include "devices/cpu/passes/builtin_library.hpp"
#include "devices/cpu/passes/entry_function.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;
using check::Fault;

void expandConstantAddresses(Module& module) {
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : module.globals()) variables.push_back(&variable);
  convertUsersOfConstantsToInstructions(variables);
}

// The variable lives on in a slot that is only written.
void mirrorForDebugger(AllocaInst& slot) {
  const auto records = findDVRDeclares(&slot);
  if (records.empty()) return;
  Instruction* mirror = IRBuilder<>(&slot).Insert(slot.clone());
  setUnchecked(*mirror);
  for (DbgVariableRecord* record : records) record->replaceVariableLocationOp(&slot, mirror);
  for (User* user : slot.users())
    if (auto* store = dyn_cast<StoreInst>(user))
      setUnchecked(*IRBuilder<>(store).CreateAlignedStore(store->getValueOperand(), mirror, slot.getAlign()));
}

// Only whole variables, and nothing is simplified. Each round frees those whose address the last one's held.
void promoteVariables(Function& entry, bool keepVariables) {
  EliminateUnreachableBlocks(entry);
  DominatorTree dominators(entry);
  for (;;) {
    SmallVector<AllocaInst*> slots;
    for (Instruction& instruction : entry.getEntryBlock())
      if (auto* slot = dyn_cast<AllocaInst>(&instruction); slot && !isUnchecked(*slot) && isAllocaPromotable(slot))
        slots.push_back(slot);
    if (slots.empty()) return;
    if (keepVariables)
      for (AllocaInst* slot : slots) mirrorForDebugger(*slot);
    PromoteMemToReg(slots, dominators);
  }
}

// The runtime makes the asynchronous copies of a watched kernel.
bool accessesMemory(const Function& builtin, bool isWatched) {
  const StringRef name = builtinName(builtin);
  if (name.starts_with("async_work_group") || name == "wait_group_events") return !isWatched;
  return name.starts_with("vload") || name.starts_with("vstore") || name.starts_with("atom");
}

// Their loads and stores are then checked as the program's own. All other built-ins stay calls.
Error inlineMemoryBuiltins(Function& entry, bool isWatched, const BoundFacts& facts) {
  Module& module = *entry.getParent();
  SmallVector<std::string> others;
  bool isNeeded = false;
  for (const Function& function : module) {
    if (!function.isDeclaration()) continue;
    if (accessesMemory(function, isWatched))
      isNeeded = true;
    else
      others.push_back(function.getName().str());
  }
  if (!isNeeded) return Error::success();
  if (Error error = linkBuiltins(module)) return error;
  for (const std::string& symbol : others)
    if (Function* function = module.getFunction(symbol)) function->deleteBody();
  return inlineCalls(entry, facts);
}

SmallVector<WeakVH> decisionsOf(Function& entry) {
  SmallVector<WeakVH> decisions;
  for (Instruction& instruction : instructions(entry))
    if (isa<BranchInst, SwitchInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy())
      decisions.emplace_back(&instruction);
  return decisions;
}

void addChecks(CheckEmitter& emitter, PointerOrigins& origins, ArrayRef<WeakVH> decisions, bool forVectors) {
  const std::vector<ImageCall> imageCalls = findImageCalls(emitter, origins);
  std::vector<MemoryOperation> operations;
  if (emitter.watches() || emitter.checks(Fault::OutOfBounds) || emitter.checks(Fault::Misaligned))
    operations = findMemoryOperations(emitter, origins);
  guardOperations(emitter, origins, operations, forVectors);
  for (const ImageCall& image : imageCalls) checkImageCall(emitter, image);
  if (!emitter.watches()) return;
  watchMemory(emitter, origins, operations, imageCalls, decisions);
  watchGroup(emitter, operations);
}

// Splitting the first block has left some of them in later ones.
void gatherSlots(Function& entry) {
  for (BasicBlock& block : drop_begin(entry))
    for (Instruction& instruction : make_early_inc_range(block))
      if (isa<AllocaInst>(instruction)) instruction.moveBefore(entry.getEntryBlock().begin());
}

}  // namespace

Expected<CheckTables> instrument(Function& entry, const KernelInfo& kernel, const VariantKey& key,
                                 const BoundFacts& facts, bool keepVariables) {
  Module& module = *entry.getParent();
  auto& launch = cast<CallInst>(*entry.getEntryBlock().getTerminator()->getPrevNode());
  const SmallVector<WeakVH> arguments(launch.operand_values());
  for (const auto [argument, info] : zip(arguments, kernel.args))
    if (auto* copy = dyn_cast<AllocaInst>(argument)) setVariable(*copy, info.name, nullptr);
  entry.addDereferenceableParamAttr(argumentBlock(entry)->getArgNo(), sizeSlot(kernel, kernel.args.size()));

  expandConstantAddresses(module);
  for (Function& function : module) {
    if (function.isDeclaration() || &function == &entry) continue;
    function.removeFnAttr(Attribute::NoInline);
    annotateForChecks(function, key.checks);
  }
  if (Error error = inlineCalls(entry, facts)) return error;
  promoteVariables(entry, keepVariables);

  CheckTables tables;
  CheckEmitter emitter(entry, kernel, key.checks, tables);
  const SmallVector<WeakVH> decisions = decisionsOf(entry);
  if (emitter.checks(Fault::OutOfBounds)) checkSubscripts(emitter);
  if (emitter.checks(Fault::IntegerDivision)) checkDivisions(emitter);
  if (Error error = inlineMemoryBuiltins(entry, emitter.watches(), facts)) return error;
  expandConstantAddresses(module);
  PointerOrigins origins(emitter, arguments);
  addChecks(emitter, origins, decisions, key.width > 1);
  removeNotes(entry);
  gatherSlots(entry);

  if (tables.sites.size() >> UnsetOrigin::kSiteBits != 0 || tables.objects.size() >> UnsetOrigin::kObjectBits != 0)
    return createStringError("it has too many operations or variables to check; leave it out of WEFT_CHECK_KERNELS");
  return tables;
}

}  // namespace weft::cpu
