#include "compiler/instrument/instrument.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/instrument/access_places.hpp"
#include "compiler/instrument/annotate.hpp"
#include "compiler/instrument/check_division.hpp"
#include "compiler/instrument/check_overflow.hpp"
#include "compiler/instrument/check_subscripts.hpp"
#include "compiler/instrument/exchange_seeds.hpp"
#include "compiler/instrument/generic_accesses.hpp"
#include "compiler/instrument/notes.hpp"
#include "compiler/instrument/spin_loops.hpp"
#include "compiler/instrument/updates.hpp"
#include "compiler/instrument/watch_group.hpp"
#include "compiler/instrument/watch_memory.hpp"
#include "compiler/instrument/watch_nans.hpp"
#include "compiler/instrument/watch_ordering.hpp"
#include "compiler/passes/builtin_library.hpp"
#include "compiler/passes/entry_function.hpp"
#include "compiler/passes/generic_pointers.hpp"

namespace weft::compiler {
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

// Promotes whole variables to registers, and simplifies nothing. Promoting a pointer can make the variable that it
// pointed to promotable, so this repeats.
void promoteVariables(Function& entry, bool keepVariables) {
  EliminateUnreachableBlocks(entry);
  DominatorTree dominators(entry);
  for (;;) {
    // Unoptimised C++ reaches every variable through a generic pointer.
    resolveGenericPointers(entry);
    for (Instruction& instruction : make_early_inc_range(instructions(entry)))
      if (isa<AddrSpaceCastInst>(instruction) && instruction.use_empty()) instruction.eraseFromParent();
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
bool accessesMemory(const BuiltinInfo& builtin, bool isWatched) {
  return builtin.has(BuiltinInfo::kAccessesMemory) && !(isWatched && builtin.has(BuiltinInfo::kSynchronizes));
}

// The library makes one from reads or writes of single words, which are checked as those of texels are.
bool movesImageBlock(const Function& builtin) {
  return builtinName(builtin).starts_with("intel_sub_group_block") && parameterTypes(builtin)[0].imageDimensions != 0;
}

// Their loads and stores are then checked as the program's own. All other built-ins stay calls.
Error inlineMemoryBuiltins(Function& entry, bool isWatched, const BoundFacts& facts) {
  Module& module = *entry.getParent();
  SmallVector<std::string> others;
  SmallVector<std::string> atomics;
  bool isNeeded = false;
  for (const Function& function : module) {
    if (!function.isDeclaration()) continue;
    if (isWatched && builtinOf(function).id == Builtin::Atomic) atomics.push_back(function.getName().str());
    if (accessesMemory(builtinOf(function), isWatched) || movesImageBlock(function))
      isNeeded = true;
    else
      others.push_back(function.getName().str());
  }
  if (!isNeeded) return Error::success();
  if (Error error = linkBuiltins(module)) return error;
  for (const std::string& symbol : others)
    if (Function* function = module.getFunction(symbol)) function->deleteBody();
  // Block reads and writes have brought these along.
  for (Function& function : module)
    if (is_contained({Builtin::ReadImage, Builtin::WriteImage}, builtinNamed(nameInSymbol(function.getName())).id))
      function.deleteBody();
  for (const std::string& symbol : atomics)
    if (Function* function = module.getFunction(symbol)) markAccessesAsAtomic(*function);
  return inlineCalls(entry, facts);
}

SmallVector<WeakVH> decisionsOf(Function& entry) {
  SmallVector<WeakVH> decisions;
  for (Instruction& instruction : instructions(entry))
    if (isa<BranchInst, SwitchInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy())
      decisions.emplace_back(&instruction);
  return decisions;
}

void addChecks(CheckEmitter& emitter, PointerOrigins& origins, ArrayRef<WeakVH> decisions, bool forVectors,
               unsigned subGroupSize, bool countsArrivals) {
  const std::vector<ImageCall> imageCalls = findImageCalls(emitter, origins);
  const bool followsAccesses = emitter.watches() || emitter.checks(Fault::Nan);
  std::vector<MemoryOperation> operations;
  if (followsAccesses || emitter.checks(Fault::OutOfBounds) || emitter.checks(Fault::Misaligned))
    operations = findMemoryOperations(emitter, origins);
  if (emitter.checksAny(check::kRaceKinds)) {
    describeIndices(emitter, operations, imageCalls);
    findBarrierIntervals(emitter, operations);
    findExchangeSeeds(emitter, operations);
    findUpdates(emitter, operations);
  }
  if (emitter.checks(Fault::Progress)) findSpinLoops(emitter, operations);
  guardOperations(emitter, origins, operations, forVectors && !followsAccesses);
  if (emitter.checks(Fault::Nan)) watchNans(emitter, operations, imageCalls);
  for (const ImageCall& image : imageCalls) checkImageCall(emitter, image);
  if (!emitter.watches()) return;
  watchMemory(emitter, origins, operations, imageCalls, decisions);
  watchImageFences(emitter, imageCalls);
  watchGroup(emitter, operations, subGroupSize, countsArrivals);
}

// A debugger that returns from the runtime shows the line of the next instruction, so each call gets one on its own.
void stayOnLineAfterCalls(Function& entry) {
  Value* slot = IRBuilder<>(&entry.front(), entry.front().begin()).CreateAlloca(Type::getInt8Ty(entry.getContext()));
  for (Instruction& instruction : instructions(entry)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !call->getDebugLoc() || !call->getCalledOperand()->getName().starts_with("weft.check.")) continue;
    IRBuilder<> builder(instruction.getNextNode());
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    builder.CreateStore(builder.getInt8(0), slot);
  }
}

// Moves the allocas back to the first block, as splitting that has left some in later ones.
void gatherSlots(Function& entry) {
  for (BasicBlock& block : drop_begin(entry))
    for (Instruction& instruction : make_early_inc_range(block))
      if (isa<AllocaInst>(instruction)) instruction.moveBefore(entry.getEntryBlock().begin());
}

}  // namespace

Expected<CheckedCode> instrument(Function& entry, const KernelInfo& kernel, check::FaultSet checks,
                                 const BoundFacts& facts, CheckedCodeUse use) {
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
    annotateForChecks(function, checks);
  }
  if (Error error = inlineCalls(entry, facts)) return error;
  promoteVariables(entry, use == CheckedCodeUse::Debugger);

  CheckTables tables;
  CheckEmitter emitter(entry, kernel, checks, tables);
  const SmallVector<WeakVH> decisions = decisionsOf(entry);
  if (emitter.checksAny(check::kRaceKinds)) watchOrdering(emitter);
  const StringRef reason = emitter.watches() ? reasonToFollowItems(emitter) : "";
  const bool countsArrivals = !reason.empty() || (emitter.watches() && mayMissBarrier(entry));
  if (emitter.checks(Fault::OutOfBounds)) checkSubscripts(emitter);
  BadResults results(emitter);
  if (emitter.checks(Fault::IntegerDivision)) checkDivisions(results);
  if (emitter.checks(Fault::Overflow)) checkOverflows(results);
  results.reportUses();
  if (Error error = inlineMemoryBuiltins(entry, emitter.watches(), facts)) return error;
  expandConstantAddresses(module);
  nameSpacesOfAccesses(entry);
  PointerOrigins origins(emitter, arguments);
  addChecks(emitter, origins, decisions, use == CheckedCodeUse::Vectorizer, facts.subGroupSize, countsArrivals);
  emitter.finish();
  removeNotes(entry);
  if (use == CheckedCodeUse::Debugger) stayOnLineAfterCalls(entry);
  gatherSlots(entry);

  if (tables.sites.size() >> UnsetOrigin::kSiteBits != 0 || tables.objects.size() >> UnsetOrigin::kObjectBits != 0)
    return createStringError("it has too many operations or variables to check; leave it out of WEFT_CHECK_KERNELS");
  return CheckedCode{std::move(tables), reason};
}

}  // namespace weft::compiler
