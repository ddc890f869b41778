#include "compiler/vectorizer/find_packs.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vectorizer/access_pattern.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr int64_t kMaxPackBytes = 32;
// Each of a member's users is compared with each of another's.
constexpr unsigned kMaxUsers = 32;

bool isNumber(const Type* type) {
  return (type->isIntegerTy() || type->isFloatingPointTy()) &&
         is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits());
}

bool isPackable(const Instruction& instruction) {
  if (!isNumber(instruction.getType()) && !isa<CmpInst>(instruction)) return false;
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(call->getIntrinsicID()) && all_of(call->args(), [&](const Use& argument) {
             return !isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), argument.getOperandNo(), nullptr);
           });
  if (isa<PHINode, SelectInst>(instruction)) return true;
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, FreezeInst>(instruction) && !instruction.isIntDivRem() &&
         isNumber(instruction.getOperand(0)->getType());
}

}  // namespace

SmallVector<Value*, 4> Pack::operands(unsigned index) const {
  const auto* phi = dyn_cast<PHINode>(members.front());
  SmallVector<Value*, 4> values;
  for (const Instruction* member : members)
    values.push_back(phi ? cast<PHINode>(member)->getIncomingValueForBlock(phi->getIncomingBlock(index))
                         : member->getOperand(index));
  return values;
}

unsigned Pack::operandCount() const {
  return source ? 0 : members.front()->getNumOperands() - isa<CallInst>(members.front());
}

bool canMoveInMemoryOrder(const Instruction& access, const ShapeAnalysis& shapes) {
  if (!isa<LoadInst, StoreInst>(access) || access.isVolatile()) return false;
  const auto* type = dyn_cast<FixedVectorType>(getLoadStoreType(&access));
  return type && type->getNumElements() > 1 && has_single_bit(type->getNumElements()) &&
         isNumber(type->getElementType()) && accessBytes(access) <= kMaxPackBytes &&
         !shapes.isUniform(getLoadStorePointerOperand(&access));
}

Packs::Packs(Function& function, const ShapeAnalysis& shapes) : shapes_(shapes) {
  for (const BasicBlock& block : function) measureDepths(block);
  for (Instruction& load : instructions(function)) {
    if (!isa<LoadInst>(load) || !canMoveInMemoryOrder(load, shapes)) continue;
    addLoad(load);
    for (User* user : load.users())
      if (isa<BitCastInst>(user) && user->getType()->isVectorTy()) addLoad(*cast<Instruction>(user));
  }
  // The list grows on the way.
  for (size_t next = 0; next < packs_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const Pack& pack = packs_[next];
    addUsers(pack);
    for (unsigned index = 0; index < pack.operandCount(); ++index)
      if (const SmallVector<Value*, 4> values = pack.operands(index); all_of(values, IsaPred<PHINode>))
        add({map_to_vector<4>(values, [](Value* value) { return cast<Instruction>(value); })});
  }
}

const Pack* Packs::find(ArrayRef<Value*> values) const {
  const Pack* pack = holding(values.front());
  return pack && std::ranges::equal(pack->members, values) ? pack : nullptr;
}

// Each instruction is deeper than all that it must follow. Packs of equally deep members can then be put in order.
void Packs::measureDepths(const BasicBlock& block) {
  unsigned lastAccess = 0;
  for (const Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
    unsigned depth = instruction.mayReadOrWriteMemory() ? lastAccess : 0;
    for (const Value* operand : instruction.operand_values())
      if (isa<Instruction>(operand) && cast<Instruction>(operand)->getParent() == &block)
        depth = std::max(depth, depths_.lookup(operand));
    depths_[&instruction] = ++depth;
    if (instruction.mayReadOrWriteMemory()) lastAccess = depth;
  }
}

void Packs::addLoad(Instruction& vector) {
  Pack pack{.source = &vector};
  pack.members.resize(cast<FixedVectorType>(vector.getType())->getNumElements());
  const auto addExtracts = [&](Instruction& part, ArrayRef<int> components) {
    for (User* user : part.users())
      if (uint64_t index = 0; match(user, m_ExtractElt(m_Specific(&part), m_ConstantInt(index))) &&
                              index < components.size() && static_cast<size_t>(components[index]) < pack.members.size())
        pack.members[components[index]] = cast<Instruction>(user);
  };
  addExtracts(vector, createSequentialMask(0, pack.members.size(), 0));
  // Merged loads hand their parts on through shuffles.
  for (User* user : vector.users())
    if (auto* part = dyn_cast<ShuffleVectorInst>(user); part && part->getOperand(0) == &vector)
      addExtracts(*part, part->getShuffleMask());
  if (pack.members.size() < 2 || is_contained(pack.members, nullptr) || !isNumber(pack.members.front()->getType()))
    return;
  const Pack& added = packs_.emplace_back(std::move(pack));
  for (const Instruction* member : added.members) packOf_[member] = &added;
}

bool Packs::canJoin(const Instruction& candidate, const Instruction& first) const {
  if (holding(&candidate) || shapes_.shapeOf(&candidate).isLinear() || candidate.getParent() != first.getParent() ||
      depths_.lookup(&candidate) != depths_.lookup(&first) || !candidate.isSameOperationAs(&first))
    return false;
  return !isa<CallInst>(first) ||
         cast<CallInst>(candidate).getCalledOperand() == cast<CallInst>(first).getCalledOperand();
}

unsigned Packs::likeness(const Instruction& candidate, const Instruction& first, unsigned component) const {
  unsigned score = 0;
  for (const auto [own, model] : zip(candidate.operand_values(), first.operand_values())) {
    const Pack* pack = holding(model);
    const bool isInStep =
        pack && pack->members.front() == model && component < pack->members.size() && pack->members[component] == own;
    score += isInStep || own == model ? 2 : own->getValueID() == model->getValueID();
  }
  return score;
}

void Packs::addUsers(const Pack& pack) {
  if (any_of(pack.members, [](const Instruction* member) { return member->hasNUsesOrMore(kMaxUsers); })) return;
  for (User* user : pack.members.front()->users()) {
    auto* first = cast<Instruction>(user);
    if (holding(first) || !isPackable(*first)) continue;
    Pack users{{first}};
    for (unsigned component = 1; component < pack.members.size(); ++component) {
      std::pair<unsigned, Instruction*> best{0, nullptr};
      for (User* other : pack.members[component]->users())
        if (auto* candidate = cast<Instruction>(other);
            canJoin(*candidate, *first) && !is_contained(users.members, candidate))
          best = std::max(best, {likeness(*candidate, *first, component), candidate}, less_first());
      if (!best.second) break;
      users.members.push_back(best.second);
    }
    if (users.members.size() == pack.members.size()) add(std::move(users));
  }
}

void Packs::add(Pack pack) {
  const Instruction& first = *pack.members.front();
  if (!isPackable(first) || SmallPtrSet<Instruction*, 4>(from_range, pack.members).size() != pack.members.size() ||
      !all_of(pack.members, [&](const Instruction* member) { return canJoin(*member, first); }))
    return;
  const Pack& added = packs_.emplace_back(std::move(pack));
  for (const Instruction* member : added.members) packOf_[member] = &added;
}

}  // namespace weft::compiler
