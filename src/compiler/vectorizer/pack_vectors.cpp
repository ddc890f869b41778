#include "compiler/vectorizer/pack_vectors.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/markers.hpp"
#include "compiler/analysis/values.hpp"
#include "compiler/vectorizer/find_packs.hpp"
#include "compiler/vectorizer/gang_cost.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// In cycles for each component.
constexpr double kTransposition = 1.5;
constexpr double kReplication = 1;        // of one value for each lane, to all its components
constexpr double kRequiredSaving = 0.25;  // of the shuffles
constexpr size_t kMaxInstructions = 10'000;

// A store of a vector that is put together from a pack's members.
struct PackedStore {
  StoreInst* store;
  const Pack* pack;
};

// Halves are not small, as they are converted to floats straight from memory order.
enum class Elements : uint8_t { Small, Halves, Words };

Elements kindOf(const Type* type) {
  return type->isHalfTy() ? Elements::Halves : type->getScalarSizeInBits() < 32 ? Elements::Small : Elements::Words;
}

// Packs that feed one another, and so are all kept in memory order or none is.
struct Web {
  SmallVector<const Pack*> packs;
  SmallVector<PackedStore, 1> stores;
  double saved = 0;
  double spent = 0;

  bool has(Elements kind) const {
    return any_of(packs, [&](const Pack* pack) {
      const Instruction* first = pack->members.front();
      return !isa<CmpInst>(first) && kindOf(first->getType()) == kind;
    });
  }

  // Shifts take the bytes of a word apart and widen them at no extra cost, which memory order cannot beat.
  bool pays() const {
    return saved - spent > kRequiredSaving * saved && !(has(Elements::Small) && has(Elements::Words));
  }
};

class WebFinder {
 public:
  WebFinder(Function& function, const Packs& packs, const ShapeAnalysis& shapes, const Frequencies& frequencies,
            unsigned width)
      : packs_(packs), shapes_(shapes), frequencies_(frequencies), width_(width) {
    for (const Pack& pack : packs.all()) {
      classes_.insert(&pack);
      for (unsigned index = 0; index < pack.operandCount(); ++index)
        if (const Pack* source = packs.find(pack.operands(index))) classes_.unionSets(&pack, source);
    }
    for (const Pack& pack : packs.all()) weighOperands(pack);
    for (Instruction& instruction : instructions(function))
      if (isa<StoreInst>(instruction) && canMoveInMemoryOrder(instruction, shapes))
        weighStore(cast<StoreInst>(instruction));
    for (const Pack& pack : packs.all()) weighOtherUsers(pack);
  }

  auto webs() const { return make_second_range(webs_); }

 private:
  Web& webOf(const Pack& pack) { return webs_[classes_.getLeaderValue(&pack)]; }
  double times(const Pack& pack, const BasicBlock& block) const {
    return frequencies_.of(block, shapes_, width_) * static_cast<double>(pack.members.size());
  }

  void weighOperands(const Pack& pack) {
    Web& web = webOf(pack);
    web.packs.push_back(&pack);
    const Instruction& first = *pack.members.front();
    if (pack.source) web.saved += kTransposition * times(pack, *pack.source->getParent());
    for (unsigned index = 0; index < pack.operandCount(); ++index) {
      const SmallVector<Value*, 4> values = pack.operands(index);
      if (const Pack* source = packs_.find(values)) {
        ++packedUses_[source];
      } else if (!all_of(values, [&](const Value* value) { return shapes_.isUniform(value); })) {
        const auto* phi = dyn_cast<PHINode>(&first);
        web.spent += (all_equal(values) ? kReplication : kTransposition) *
                     times(pack, *(phi ? phi->getIncomingBlock(index) : first.getParent()));
      }
    }
  }

  void weighStore(StoreInst& store) {
    Value* vector = store.getValueOperand();
    match(vector, m_BitCast(m_Value(vector)));
    if (!vector->getType()->isVectorTy() || vector->getType()->isIntOrIntVectorTy(1)) return;
    SmallVector<Value*, 4> values(cast<FixedVectorType>(vector->getType())->getNumElements());
    Value* element = nullptr;
    for (uint64_t index = 0;
         match(vector, m_InsertElt(m_Value(), m_Value(element), m_ConstantInt(index))) && index < values.size();
         vector = cast<Instruction>(vector)->getOperand(0))
      if (!values[index]) values[index] = element;
    const Pack* pack = is_contained(values, nullptr) ? nullptr : packs_.find(values);
    if (!pack) return;
    ++packedUses_[pack];
    webOf(*pack).stores.push_back({&store, pack});
    webOf(*pack).saved += kTransposition * times(*pack, *store.getParent());
  }

  // The components are taken apart once, just before the first user that needs them.
  void weighOtherUsers(const Pack& pack) {
    const unsigned packed = packedUses_.lookup(&pack);
    if (none_of(pack.members, [&](const Instruction* member) { return member->hasNUsesOrMore(packed + 1); })) return;
    double most = 0;
    for (const Instruction* member : pack.members)
      for (const User* user : member->users())
        if (!packs_.holding(user) || !isa<PHINode>(user))
          most = std::max(most, times(pack, *cast<Instruction>(user)->getParent()));
    webOf(pack).spent += kTransposition * (most == 0 ? times(pack, *pack.members.front()->getParent()) : most);
  }

  const Packs& packs_;
  const ShapeAnalysis& shapes_;
  const Frequencies& frequencies_;
  unsigned width_;
  EquivalenceClasses<const Pack*> classes_;
  MapVector<const Pack*, Web> webs_;
  DenseMap<const Pack*, unsigned> packedUses_;
};

class Packer {
 public:
  Packer(const Packs& packs, LLVMContext& context) : packs_(packs), builder_(context) {}

  void pack(const Web& web) {
    const size_t count = web.packs.front()->members.size();
    pieces_ = web.has(Elements::Small) ? 1 : count;
    for (const Pack* pack : web.packs) create(*pack);
    for (const Pack* pack : web.packs)
      for (unsigned index = 0; index < pack->operandCount(); ++index) connect(*pack, index);
    for (const auto [store, pack] : web.stores) {
      builder_.SetInsertPoint(store);
      store->setOperand(0, vectors_.lookup(pack));
      markMemoryOrder(*store, pieces_);
    }
  }

  // Replaces the members, once all webs have been connected through them.
  void finish() {
    SmallSetVector<BasicBlock*, 8> blocks;
    for (const auto [pack, vector] : vectors_) {
      if (pack->source) continue;
      blocks.insert(vector->getParent());
      for (const auto [index, member] : enumerate(pack->members)) {
        SmallDenseMap<BasicBlock*, Value*> parts;
        for (Use& use : make_early_inc_range(member->uses())) {
          BasicBlock* block = blockOfUse(use);
          Value*& part = parts[block];
          if (!part)
            part =
                ExtractElementInst::Create(vector, builder_.getInt64(index), "", block->getTerminator()->getIterator());
          blocks.insert(block);
          use = part;
        }
      }
    }
    for (const Pack* pack : make_first_range(vectors_))
      if (!pack->source)
        for (Instruction* member : pack->members) member->eraseFromParent();
    for (BasicBlock* block : blocks) putInOrder(*block);
  }

 private:
  void create(const Pack& pack) {
    Instruction* first = pack.members.front();
    Instruction* vector = pack.source;
    const auto vectorOf = [&](const Value* scalar) {
      return FixedVectorType::get(scalar->getType(), pack.members.size());
    };
    builder_.SetInsertPoint(first);
    if (vector) {
      if (isa<BitCastInst>(vector)) markMemoryOrder(*cast<Instruction>(vector->getOperand(0)), pieces_);
    } else if (const auto* call = dyn_cast<IntrinsicInst>(first)) {
      const auto arguments =
          map_to_vector(call->args(), [&](const Use& use) -> Value* { return PoisonValue::get(vectorOf(use)); });
      vector = builder_.CreateIntrinsic(vectorOf(first), call->getIntrinsicID(), arguments);
    } else {
      vector = first->clone();
      vector->mutateType(vectorOf(first));
      vector->dropUnknownNonDebugMetadata();
      builder_.Insert(vector);
    }
    if (!pack.source) {
      vector->copyIRFlags(first);
      for (const Instruction* member : pack.members) vector->andIRFlags(member);
      vector->dropPoisonGeneratingFlags();
    }
    markMemoryOrder(*vector, pieces_);
    vectors_[&pack] = vector;
  }

  void connect(const Pack& pack, unsigned index) {
    Instruction* vector = vectors_.lookup(&pack);
    const SmallVector<Value*, 4> values = pack.operands(index);
    if (const Pack* source = packs_.find(values)) return vector->setOperand(index, vectors_.lookup(source));
    auto* phi = dyn_cast<PHINode>(vector);
    if (phi) {
      // A phi that names one block twice must get one value for both.
      const unsigned earlier = phi->getBasicBlockIndex(phi->getIncomingBlock(index));
      if (earlier != index) return phi->setOperand(index, phi->getOperand(earlier));
    }
    builder_.SetInsertPoint(phi ? phi->getIncomingBlock(index)->getTerminator() : vector);
    Value* operand = PoisonValue::get(FixedVectorType::get(values.front()->getType(), values.size()));
    if (all_equal(values))
      operand = builder_.CreateVectorSplat(values.size(), values.front());
    else
      for (const auto [component, value] : enumerate(values))
        operand = builder_.CreateInsertElement(operand, value, component);
    vector->setOperand(index, operand);
  }

  // A pack stands where its first member stood, and so perhaps before what the others needed.
  static void putInOrder(BasicBlock& block) {
    const SmallVector<Instruction*, 0> old(make_pointer_range(make_range(block.getFirstNonPHIIt(), block.end())));
    DenseMap<Instruction*, Instruction*> waiting;  // to the access that each must follow
    Instruction* lastAccess = nullptr;
    for (Instruction* instruction : old)
      waiting[instruction] = instruction->mayReadOrWriteMemory() ? std::exchange(lastAccess, instruction) : nullptr;
    const auto place = [&](auto& self, Instruction* instruction) -> void {
      const auto found = waiting.find(instruction);
      if (found == waiting.end()) return;
      Instruction* earlierAccess = found->second;
      waiting.erase(found);
      self(self, earlierAccess);
      for (Value* operand : instruction->operands()) self(self, dyn_cast<Instruction>(operand));
      instruction->moveBefore(block, block.end());
    };
    for (Instruction* instruction : old) place(place, instruction);
  }

  const Packs& packs_;
  IRBuilder<> builder_;
  MapVector<const Pack*, Instruction*> vectors_;
  unsigned pieces_ = 1;
};

}  // namespace

std::optional<double> packVectors(Function& function, FunctionAnalysisManager& analyses, const VectorTarget& target,
                                  bool isEager) {
  const auto loadsVector = [](const Instruction& load) { return isa<LoadInst>(load) && load.getType()->isVectorTy(); };
  if (none_of(instructions(function), loadsVector) || function.getInstructionCount() > kMaxInstructions)
    return std::nullopt;
  const auto shapes = ShapeAnalysis::ofLinearized(function, target);
  const Packs packs(function, shapes);
  if (packs.all().empty()) return std::nullopt;
  const Frequencies frequencies(function, analyses, shapes);
  const WebFinder finder(function, packs, shapes, frequencies, target.width);

  std::optional<double> saving;
  Packer packer(packs, function.getContext());
  for (const Web& web : finder.webs()) {
    if (!isEager && !web.pays()) continue;
    packer.pack(web);
    saving = saving.value_or(0) + web.saved - web.spent;
  }
  packer.finish();
  return saving;
}

}  // namespace weft::compiler
