#include "compiler/passes/worker_copies.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"
#include "compiler/analysis/values.hpp"
#include "compiler/passes/entry_function.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Each update is compiled twice, once with a copy for every lane, so more would slow the build down too much.
constexpr size_t kMaxUpdates = 128;

using Pointers = SmallSetVector<Value*, 8>;
using Updates = SmallVector<AtomicRMWInst*>;

std::optional<UpdateKind> kindOf(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return UpdateKind::Add;
    case AtomicRMWInst::And: return UpdateKind::And;
    case AtomicRMWInst::Or: return UpdateKind::Or;
    case AtomicRMWInst::Xor: return UpdateKind::Xor;
    case AtomicRMWInst::Min: return UpdateKind::SignedMin;
    case AtomicRMWInst::Max: return UpdateKind::SignedMax;
    case AtomicRMWInst::UMin: return UpdateKind::UnsignedMin;
    case AtomicRMWInst::UMax: return UpdateKind::UnsignedMax;
    case AtomicRMWInst::FAdd: return UpdateKind::RealAdd;
    default: return std::nullopt;
  }
}

// The buffer or image whose address this loads from the argument block.
std::optional<size_t> argumentLoadedBy(const Instruction& instruction, const KernelInfo& kernel) {
  if (!isLaunchConstant(instruction)) return std::nullopt;
  int64_t offset = 0;
  const Value* block = GetPointerBaseWithConstantOffset(instruction.getOperand(0), offset, instruction.getDataLayout());
  if (block != argumentBlock(*instruction.getFunction())) return std::nullopt;
  for (const auto [index, arg] : enumerate(kernel.args))
    if (arg.kind != ArgKind::Value && offset >= arg.offset && offset < arg.offset + arg.size) return index;
  return std::nullopt;
}

// For each argument, the loads of its address. Empty if some pointer to global memory has another source, as that one
// may lead into any buffer.
std::vector<Pointers> rootsByArgument(Function& entry, const KernelInfo& kernel) {
  std::vector<Pointers> roots(kernel.args.size());
  for (Instruction& instruction : instructions(entry)) {
    const Type* type = instruction.getType();
    if (!type->isPtrOrPtrVectorTy() || !is_contained({kGlobalSpace, kGenericSpace}, type->getPointerAddressSpace()) ||
        passesPointerOn(instruction))
      continue;
    const std::optional<size_t> argument = argumentLoadedBy(instruction, kernel);
    if (!argument) return {};
    roots[*argument].insert(&instruction);
  }
  return roots;
}

// The atomic updates through these pointers. Empty if the kernel does anything else with the buffer, or could tell a
// copy from it by its address.
Updates soleUpdatesThrough(Pointers pointers) {
  for (size_t next = 0; next < pointers.size(); ++next)
    for (User* user : pointers[next]->users())
      if (passesPointerOn(*user)) pointers.insert(user);
  const auto staysWithin = [&](const Value* operand) {
    return !operand->getType()->isPtrOrPtrVectorTy() || isa<ConstantData>(operand) ||
           pointers.contains(const_cast<Value*>(operand));
  };
  Updates updates;
  for (Value* pointer : pointers) {
    for (User* user : pointer->users()) {
      if (auto* update = dyn_cast<AtomicRMWInst>(user); update && update->use_empty() && kindOf(*update))
        updates.push_back(update);
      else if (!(passesPointerOn(*user) || isa<ICmpInst>(user)) || !all_of(user->operand_values(), staysWithin))
        return {};
    }
  }
  return updates;
}

bool canBeMerged(const Updates& updates) {
  const AtomicRMWInst& first = *updates.front();
  return is_contained({32U, 64U}, first.getType()->getScalarSizeInBits()) && !first.getType()->isVectorTy() &&
         all_of(updates, [&](const AtomicRMWInst* update) {
           return kindOf(*update) == kindOf(first) && update->getType() == first.getType();
         });
}

void branchToCopy(AtomicRMWInst& update, size_t bit) {
  IRBuilder<> builder(&update);
  Value* copied = loadContextField(builder, builder.getInt32Ty(), offsetof(WorkContext, copiedBuffers));
  Instruction* toCopy = nullptr;
  Instruction* toBuffer = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(builder.CreateAnd(copied, uint64_t{1} << bit)),
                                update.getIterator(), &toCopy, &toBuffer);
  auto* own = cast<AtomicRMWInst>(update.clone());
  own->setSyncScopeID(SyncScope::SingleThread);
  own->insertBefore(toCopy->getIterator());
  update.moveBefore(toBuffer->getIterator());
}

}  // namespace

void allowWorkerCopies(Function& entry, const KernelInfo& kernel, VariantTraits& traits) {
  // A copy delays updates, so a kernel that waits could deadlock with another launch that waits for them.
  if (traits.waits || none_of(instructions(entry), IsaPred<AtomicRMWInst>)) return;
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  SmallVector<Updates> chosen;
  size_t room = kMaxUpdates;
  for (const auto [argument, roots] : enumerate(rootsByArgument(entry, kernel))) {
    const ArgInfo& arg = kernel.args[argument];
    if (arg.kind != ArgKind::Buffer || chosen.size() == kMaxUpdatedBuffers) continue;
    const Updates updates = soleUpdatesThrough(roots);
    if (updates.empty() || updates.size() > room || !canBeMerged(updates)) continue;
    room -= updates.size();
    chosen.push_back(updates);
    traits.updatedBuffers.push_back({.argument = static_cast<uint32_t>(argument),
                                     .kind = *kindOf(*updates.front()),
                                     .isWide = updates.front()->getType()->getScalarSizeInBits() == 64,
                                     .updates = static_cast<uint32_t>(updates.size()),
                                     .inLoop = any_of(updates, [&](const AtomicRMWInst* update) {
                                       return loops.getLoopFor(update->getParent());
                                     })});
    traits.choices.push_back("each worker updates its own copy of " + arg.name +
                             " in launches that are long for its size, as nothing reads it or its atomics' results");
  }
  for (const auto [bit, updates] : enumerate(chosen))
    for (AtomicRMWInst* update : updates) branchToCopy(*update, bit);
}

bool updatesWorkerCopy(const AtomicRMWInst& update) { return update.getSyncScopeID() == SyncScope::SingleThread; }

bool isUncontended(const AtomicRMWInst& update) {
  return is_contained({kLocalSpace, kPrivateSpace}, update.getPointerAddressSpace()) || updatesWorkerCopy(update);
}

}  // namespace weft::compiler
