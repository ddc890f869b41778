#include "compiler/vectorizer/lane_by_lane.hpp"

#include <functional>

#include "compiler/passes/worker_copies.hpp"
#include "compiler/vectorizer/row_loops.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Gives one lane's scalar, inside the loop over lanes.
using LaneReader = std::function<Value*(Value* lane)>;

LaneReader readVector(WideBuilder& builder, Value* vector) {
  return [&builder, array = builder.toMemory(vector)](Value* lane) { return builder.loadLane(array, lane); };
}

// For an unrolled walk: reads a batch of lanes at once, so that their loads need not wait behind stores.
LaneReader readAhead(WideBuilder& builder, LaneReader read) {
  constexpr unsigned kBatch = 8;
  return [&builder, read = std::move(read), values = Leaves()](Value* lane) mutable {
    const uint64_t index = cast<ConstantInt>(lane)->getZExtValue();
    while (values.size() < std::min<uint64_t>(alignTo(index + 1, kBatch), builder.width()))
      values.push_back(read(builder.getInt32(values.size())));
    return values[index];
  };
}

bool isAddress(const Use& use) {
  if (isa<StoreInst>(use.getUser())) return use.getOperandNo() == StoreInst::getPointerOperandIndex();
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(use.getUser()) && use.getOperandNo() == 0;
}

LaneReader readOperand(WideBuilder& builder, Addresses& addresses, const Use& use) {
  Value* operand = use.get();
  if (builder.isUniform(operand)) return [operand](Value*) { return operand; };
  if (isAddress(use)) {
    const IndexedAddress address = addresses.indexed(operand);
    return [&builder, address, index = readVector(builder, address.index)](Value* lane) {
      return address.at(builder, index(lane));
    };
  }
  SmallVector<LaneReader, 1> readers;
  for (Value* leaf : builder.leavesOf(operand)) readers.push_back(readVector(builder, leaf));
  return [&builder, readers, type = operand->getType()](Value* lane) {
    Leaves scalars;
    for (const LaneReader& reader : readers) scalars.push_back(reader(lane));
    return builder.joinLeaves(type, scalars);
  };
}

// A load of a whole vector from the lanes' separate stores would wait until all of them had left the pipeline, which
// takes longer than the loop. So each lane's words are blended into vectors that stay in registers.
Leaves loadIntoRegisters(WideBuilder& builder, Addresses& addresses, LoadInst& load) {
  const LaneReader address = readOperand(builder, addresses, load.getOperandUse(0));
  Leaves zeros;
  for (Type* type : leafTypes(load.getType())) zeros.push_back(Constant::getNullValue(builder.wide(type)));
  return builder.foldLanes(WideBuilder::Walk::Sparse, zeros, [&](Value* lane, Leaves vectors) {
    Instruction* copy = load.clone();
    copy->setOperand(0, address(lane));
    Value* isLane = builder.CreateICmpEQ(builder.steps(builder.getInt32Ty(), 1), builder.splat(lane));
    for (const auto [leaf, vector] : zip_equal(builder.splitIntoLeaves(builder.Insert(copy)), vectors))
      vector = builder.CreateSelect(isLane, builder.splat(leaf), vector);
    return vectors;
  });
}

// Blends for more than this many registers cost more than the wait.
bool fitsFewRegisters(const WideBuilder& builder, const LoadInst& load) {
  constexpr unsigned kMaxRegisters = 4;
  const uint64_t words = load.getDataLayout().getTypeStoreSize(load.getType()) / 4;
  return load.getType()->getScalarSizeInBits() == 32 &&
         words * builder.width() <= uint64_t{kMaxRegisters} * builder.target().registerWords;
}

}  // namespace

Leaves runLaneByLane(WideBuilder& builder, Addresses& addresses, Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction); load && !load->use_empty() && fitsFewRegisters(builder, *load))
    return loadIntoRegisters(builder, addresses, *load);
  SmallVector<LaneReader> operands;
  for (const Use& use : instruction.operands()) operands.push_back(readOperand(builder, addresses, use));
  const SmallVector<Type*, 4> types =
      instruction.use_empty() ? SmallVector<Type*, 4>() : leafTypes(instruction.getType());
  Leaves results;
  for (size_t i = 0; i < types.size(); ++i) results.push_back(builder.newTemporary());

  // An uncontended atomic becomes a plain update, so short that a loop around it would double its cost.
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  using enum WideBuilder::Walk;
  const bool isPlainUpdate = update && isUncontended(*update);
  if (isPlainUpdate && !builder.mask()) operands.front() = readAhead(builder, operands.front());
  const WideBuilder::Walk walk = isPlainUpdate ? Unrolled : isRowLoop(instruction) ? Dense : Sparse;
  builder.forEachLane(walk, [&](Value* lane) {
    Instruction* copy = instruction.clone();
    for (Use& use : copy->operands()) use.set(operands[use.getOperandNo()](lane));
    builder.Insert(copy);
    if (types.empty()) return;
    for (const auto [leaf, temporary] : zip_equal(builder.splitIntoLeaves(copy), results)) {
      Type* stored = addressable(leaf->getType());
      builder.CreateAlignedStore(builder.CreateZExtOrBitCast(leaf, stored), builder.CreateGEP(stored, temporary, lane),
                                 Align(1));
    }
  });

  for (const auto [result, type] : zip_equal(results, types)) {
    Value* loaded = builder.CreateAlignedLoad(builder.wide(addressable(type)), result, Align(1));
    result = builder.CreateTruncOrBitCast(loaded, builder.wide(type));
  }
  return results;
}

}  // namespace weft::compiler
