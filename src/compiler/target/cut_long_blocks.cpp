#include "compiler/target/cut_long_blocks.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>

#include <queue>

namespace weft::compiler {
namespace {

using namespace llvm;

// In instructions. Up to about this length, the quadratic terms are smaller than the linear ones.
constexpr size_t kLongBlock = 4096;
// The schedulers compare each store with every other access.
constexpr size_t kManyStores = 512;
constexpr size_t kSectionLength = 128;
// A value that no instruction uses for longer gives up its register.
constexpr size_t kMaxIdleInstructions = 1024;

bool isLong(const BasicBlock& block) {
  return block.size() > kLongBlock || static_cast<size_t>(count_if(block, IsaPred<StoreInst>)) > kManyStores;
}

// A variable's address, or a constant offset from another, takes no register: it becomes part of each access.
bool foldsIntoAccesses(const Instruction& value) {
  const auto* address = dyn_cast<GetElementPtrInst>(&value);
  return isa<AllocaInst>(value) || (address && address->hasAllConstantIndices());
}

// Masks and structs have no cheap form in memory.
bool maySpill(const Instruction& value) {
  const Type* type = value.getType();
  return !foldsIntoAccesses(value) && type->isSingleValueType() && !type->isIntOrIntVectorTy(1);
}

class Spiller {
 public:
  explicit Spiller(BasicBlock& block) : block_(block), builder_(block.getContext()) {}

  void run(ArrayRef<Instruction*> code) {
    for (const auto [position, instruction] : enumerate(code)) {
      if (foldsIntoAccesses(*instruction)) continue;
      for (Use& use : instruction->operands())
        if (auto* value = dyn_cast<Instruction>(use.get()); value && maySpill(*value))
          lives_[value].uses.emplace_back(&use, position);
      if (maySpill(*instruction)) lives_[instruction].start = position;
    }
    // Values come in the order of their definitions, which lets slots be used again.
    for (auto& [value, life] : lives_) reloadAfterIdling(*value, life);
  }

 private:
  struct Life {
    std::optional<size_t> start;  // nothing for a phi, or a value from another block
    SmallVector<std::pair<Use*, size_t>, 2> uses;
  };
  struct Slot {
    size_t lastUse;
    AllocaInst* address;
    bool operator<(const Slot& other) const { return lastUse > other.lastUse; }
  };

  AllocaInst* newSlot(Type* type) {
    BasicBlock& entry = block_.getParent()->getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  AllocaInst* slotFor(Type* type, const Life& life) {
    if (!life.start) return newSlot(type);
    std::priority_queue<Slot>& slots = slots_[type];
    const bool isFree = !slots.empty() && slots.top().lastUse <= *life.start;
    AllocaInst* address = isFree ? slots.top().address : newSlot(type);
    if (isFree) slots.pop();
    slots.push({life.uses.back().second, address});
    return address;
  }

  void reloadAfterIdling(Instruction& value, const Life& life) {
    AllocaInst* slot = nullptr;
    Value* current = &value;
    size_t previous = life.start.value_or(0);
    for (const auto& [use, position] : life.uses) {
      if (position - previous > kMaxIdleInstructions) {
        if (!slot) {
          slot = slotFor(value.getType(), life);
          builder_.SetInsertPoint(isa<PHINode>(value) ? value.getParent()->getFirstNonPHIIt()
                                                      : std::next(value.getIterator()));
          builder_.CreateStore(&value, slot);
        }
        builder_.SetInsertPoint(cast<Instruction>(use->getUser()));
        current = builder_.CreateLoad(value.getType(), slot);
      }
      use->set(current);
      previous = position;
    }
  }

  BasicBlock& block_;
  IRBuilder<> builder_;
  MapVector<Instruction*, Life> lives_;
  DenseMap<Type*, std::priority_queue<Slot>> slots_;  // the one that is free first is on top
};

// The code generator joins two such blocks again, unless something holds the address of the second.
void cutBefore(Instruction& first) {
  BasicBlock* block = first.getParent();
  Metadata* address = ConstantAsMetadata::get(BlockAddress::get(block->splitBasicBlock(&first, "section")));
  block->getTerminator()->setMetadata("weft.cut", MDNode::get(block->getContext(), address));
}

}  // namespace

void cutLongBlocks(Function& function) {
  // Spilling adds stores to a block's dominators, so they come after it.
  for (BasicBlock* block : to_vector(post_order(&function))) {
    if (!isLong(*block)) continue;
    // A variable has a fixed place in the frame only while it is in the entry block, so no cut comes before one.
    SmallVector<Instruction*, 0> code;
    for (Instruction& instruction : *block) {
      code.push_back(&instruction);
      if (isa<PHINode, AllocaInst>(instruction)) code.clear();
    }
    Spiller(*block).run(code);
    // From the end, so that each instruction moves once.
    for (size_t end = code.size(); end > 2 * kSectionLength; end -= kSectionLength)
      cutBefore(*code[end - kSectionLength]);
  }
}

}  // namespace weft::compiler
