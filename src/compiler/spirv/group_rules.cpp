// What a work-group or a sub-group does together. Most of these instructions start with the scope that says which.
#include "abi/address_spaces.hpp"
#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::ArrayRef;
using llvm::Twine;
using llvm::Type;
using llvm::Value;

bool isForWorkGroup(const Operation& operation) {
  const spv::Scope scope{static_cast<uint32_t>(operation.constant(0))};
  demand(scope == spv::Scope::Workgroup || scope == spv::Scope::Subgroup,
         "its scope is neither Workgroup nor Subgroup");
  return scope == spv::Scope::Workgroup;
}

void demandSubGroup(const Operation& operation) { demand(!isForWorkGroup(operation), "its scope is not Subgroup"); }

// The library has these functions for scalars, and not all of them for narrow ones. So each component of the values
// goes by itself, as an int at least, and then come the other arguments.
Value* callForComponents(const Operation& operation, const Twine& name, ArrayRef<Value*> values,
                         ArrayRef<Argument> others = {}) {
  llvm::IRBuilder<>& builder = operation.builder;
  const Sign sign = operation.rule.sign;
  Type* component = values.front()->getType()->getScalarType();
  const bool isNarrow = component->isIntegerTy() && component->getIntegerBitWidth() < 32;
  llvm::SmallVector<Value*> results;
  for (unsigned index = 0; index < componentsOf(values.front()->getType()); ++index) {
    llvm::SmallVector<Argument> arguments;
    for (Value* value : values) {
      if (value->getType()->isVectorTy()) value = builder.CreateExtractElement(value, index);
      arguments.emplace_back(
          isNarrow ? builder.CreateIntCast(value, builder.getInt32Ty(), sign == Sign::Signed) : value, sign);
    }
    llvm::append_range(arguments, others);
    Value* result = operation.call(name, arguments);
    // The identity of a signed minimum or maximum must become that of the narrow type.
    if (isNarrow && sign == Sign::Signed)
      result = operation.call("convert_" + openClNameOf(component, sign) + "_sat", {{result, sign}});
    results.push_back(isNarrow ? builder.CreateTrunc(result, component) : result);
  }
  return joinVector(builder, results);
}

Argument predicateAt(const Operation& operation, size_t index) {
  return {operation.builder.CreateZExt(operation.value(index, operation.builder.getInt1Ty()),
                                       operation.builder.getInt32Ty()),
          Sign::Signed};
}

// The rule's name follows work_group_ or sub_group_.
Value* vote(const Operation& operation) {
  const char* group = isForWorkGroup(operation) ? "work_group_" : "sub_group_";
  return operation.builder.CreateIsNotNull(
      operation.call(Twine(group) + operation.rule.name, predicateAt(operation, 1)));
}

Value* elect(const Operation& operation) {
  demandSubGroup(operation);
  return operation.builder.CreateIsNotNull(operation.call("sub_group_elect", {}));
}

Value* allEqual(const Operation& operation) {
  demandSubGroup(operation);
  llvm::IRBuilder<>& builder = operation.builder;
  Value* areEqual = builder.getTrue();
  for (Value* component : splitVector(builder, operation.value(1))) {
    if (component->getType()->isIntegerTy(1)) component = builder.CreateZExt(component, builder.getInt32Ty());
    areEqual = builder.CreateAnd(
        builder.CreateIsNotNull(operation.call("sub_group_non_uniform_all_equal", {component})), areEqual);
  }
  return areEqual;
}

Value* broadcast(const Operation& operation) {
  if (!isForWorkGroup(operation))
    return callForComponents(operation, "sub_group_broadcast", operation.likeResult(1), {operation.integer(2, 32)});
  llvm::SmallVector<Argument> localId;
  for (Value* component : splitVector(operation.builder, operation.integers(2)))
    localId.emplace_back(operation.builder.CreateZExtOrTrunc(component, operation.builder.getInt64Ty()));
  return callForComponents(operation, "work_group_broadcast", operation.likeResult(1), localId);
}

// A value, and the numbers that say from which work-item.
Value* shuffle(const Operation& operation) {
  demandSubGroup(operation);
  llvm::SmallVector<Argument> numbers;
  for (size_t index = 2; index < operation.size(); ++index) numbers.emplace_back(operation.integer(index, 32));
  return callForComponents(operation, Twine("sub_group_") + operation.rule.name, operation.likeResult(1), numbers);
}

Value* rotate(const Operation& operation) {
  demandSubGroup(operation);
  llvm::SmallVector<Argument> numbers{{operation.integer(2, 32), Sign::Signed}};
  const bool isClustered = operation.size() > 3;
  if (isClustered) numbers.emplace_back(operation.integer(3, 32));
  return callForComponents(operation, isClustered ? "sub_group_clustered_rotate" : "sub_group_rotate",
                           operation.likeResult(1), numbers);
}

// The rule's code is how many values come before the number.
Value* intelShuffle(const Operation& operation) {
  llvm::SmallVector<Value*> values;
  for (size_t index = 0; index < operation.rule.code; ++index) values.push_back(operation.likeResult(index));
  return callForComponents(operation, Twine("intel_sub_group_") + operation.rule.name, values,
                           {operation.integer(values.size(), 32)});
}

// Of a rule that combines values: whether OpenCL C has a function for a sub-group that all of it must reach.
enum Form : uint8_t { kNonUniform, kUniform };

Value* combine(const Operation& operation) {
  const char* name = operation.rule.name;
  Value* value = operation.likeResult(2);
  if (spv::GroupOperation{operation.word(1)} == spv::GroupOperation::ClusteredReduce) {
    demandSubGroup(operation);
    return callForComponents(operation, Twine("sub_group_clustered_reduce_") + name, value, {operation.integer(3, 32)});
  }
  constexpr const char* kWays[] = {"reduce_", "scan_inclusive_", "scan_exclusive_"};
  demand(operation.word(1) < std::size(kWays), "the device lacks this group operation");
  const char* group = isForWorkGroup(operation)         ? "work_group_"
                      : operation.rule.code == kUniform ? "sub_group_"
                                                        : "sub_group_non_uniform_";
  return callForComponents(operation, Twine(group) + kWays[operation.word(1)] + name, value);
}

Value* ballot(const Operation& operation) {
  demandSubGroup(operation);
  return operation.call("sub_group_ballot", predicateAt(operation, 1));
}

Value* asResult(const Operation& operation, Value* number) {
  demand(operation.type->isIntegerTy(), "its result type is no integer or Boolean");
  return operation.builder.CreateZExtOrTrunc(number, operation.type);
}

Value* askBallot(const Operation& operation) {
  demandSubGroup(operation);
  llvm::SmallVector<Argument> arguments{operation.value(1)};
  if (operation.size() > 2) arguments.emplace_back(operation.integer(2, 32));
  return asResult(operation, operation.call(Twine("sub_group_") + operation.rule.name, arguments));
}

Value* countBallot(const Operation& operation) {
  demandSubGroup(operation);
  constexpr const char* kWays[] = {"bit_count", "inclusive_scan", "exclusive_scan"};
  demand(operation.word(1) < std::size(kWays), "the device lacks this group operation");
  return asResult(operation,
                  operation.call(Twine("sub_group_ballot_") + kWays[operation.word(1)], {operation.value(2)}));
}

// Where each component of this work-item's part of a block is. The library lacks the blocks of bytes and of longs.
llvm::SmallVector<Value*> addressesInBlock(const Operation& operation, Type* type) {
  llvm::IRBuilder<>& builder = operation.builder;
  Value* start = operation.pointer(0);
  Value* lane = builder.CreateZExt(operation.call("get_sub_group_local_id", {}), builder.getInt64Ty());
  Value* lanes = builder.CreateZExt(operation.call("get_max_sub_group_size", {}), builder.getInt64Ty());
  llvm::SmallVector<Value*> addresses;
  for (unsigned index = 0; index < componentsOf(type); ++index)
    addresses.push_back(builder.CreateInBoundsGEP(
        type->getScalarType(), start, builder.CreateAdd(lane, builder.CreateMul(lanes, builder.getInt64(index)))));
  return addresses;
}

Value* readBlock(const Operation& operation) {
  llvm::SmallVector<Value*> words = addressesInBlock(operation, operation.type);
  for (Value*& word : words) word = operation.builder.CreateLoad(operation.type->getScalarType(), word);
  return joinVector(operation.builder, words);
}

Value* writeBlock(const Operation& operation) {
  Value* words = operation.value(1);
  const llvm::SmallVector<Value*> addresses = addressesInBlock(operation, words->getType());
  for (const auto [word, address] : llvm::zip(splitVector(operation.builder, words), addresses))
    operation.builder.CreateStore(word, address);
  return nullptr;
}

Value* moveImageBlock(const Operation& operation) {
  llvm::SmallVector<Argument> arguments{operation.value(0), {operation.value(1), Sign::Signed}};
  if (!operation.type) arguments.emplace_back(operation.value(2));
  const unsigned words = componentsOf(operation.type ? operation.type : arguments.back().value->getType());
  return operation.call(operation.rule.name + (words == 1 ? Twine() : Twine(words)), arguments);
}

Value* copyAsynchronously(const Operation& operation) {
  demand(isForWorkGroup(operation), "its scope is not Workgroup");
  Type* element = operation.reader.pointeeOfValue(operation.word(1));
  llvm::SmallVector<Argument> arguments{Argument::pointer(operation.pointer(1), element),
                                        Argument::pointer(operation.pointer(2), element), operation.integer(3, 64)};
  Value* stride = operation.integer(4, 64);
  const bool isStrided = stride != operation.builder.getInt64(1);
  if (isStrided) arguments.emplace_back(stride);
  arguments.emplace_back(operation.value(5));
  return operation.call(isStrided ? "async_work_group_strided_copy" : "async_work_group_copy", arguments);
}

Value* awaitCopies(const Operation& operation) {
  demand(isForWorkGroup(operation), "its scope is not Workgroup");
  Value* events =
      operation.builder.CreateAddrSpaceCast(operation.pointer(2), operation.builder.getPtrTy(kGenericSpace));
  return operation.call("wait_group_events", {{operation.integer(1, 32), Sign::Signed}, {events, "ocl_event AS4*"}});
}

using enum Op;
using enum Sign;

// Booleans combine as the numbers 0 and 1 do.
constexpr Rule kRules[] = {
    {OpGroupAsyncCopy, copyAsynchronously},
    {OpGroupWaitEvents, awaitCopies},
    {OpGroupAll, vote, 0, "all"},
    {OpGroupAny, vote, 0, "any"},
    {OpGroupBroadcast, broadcast},
    {OpGroupIAdd, combine, kUniform, "add"},
    {OpGroupFAdd, combine, kUniform, "add"},
    {OpGroupFMin, combine, kUniform, "min"},
    {OpGroupUMin, combine, kUniform, "min"},
    {OpGroupSMin, combine, kUniform, "min", Signed},
    {OpGroupFMax, combine, kUniform, "max"},
    {OpGroupUMax, combine, kUniform, "max"},
    {OpGroupSMax, combine, kUniform, "max", Signed},
    {OpGroupIMulKHR, combine, kNonUniform, "mul"},
    {OpGroupFMulKHR, combine, kNonUniform, "mul"},
    {OpGroupBitwiseAndKHR, combine, kNonUniform, "and"},
    {OpGroupBitwiseOrKHR, combine, kNonUniform, "or"},
    {OpGroupBitwiseXorKHR, combine, kNonUniform, "xor"},
    {OpGroupLogicalAndKHR, combine, kNonUniform, "and"},
    {OpGroupLogicalOrKHR, combine, kNonUniform, "or"},
    {OpGroupLogicalXorKHR, combine, kNonUniform, "xor"},

    {OpGroupNonUniformElect, elect},
    {OpGroupNonUniformAll, vote, 0, "non_uniform_all"},
    {OpGroupNonUniformAny, vote, 0, "non_uniform_any"},
    {OpGroupNonUniformAllEqual, allEqual},
    {OpGroupNonUniformBroadcast, shuffle, 0, "non_uniform_broadcast"},
    {OpGroupNonUniformBroadcastFirst, shuffle, 0, "broadcast_first"},
    {OpGroupNonUniformShuffle, shuffle, 0, "shuffle"},
    {OpGroupNonUniformShuffleXor, shuffle, 0, "shuffle_xor"},
    {OpGroupNonUniformShuffleUp, shuffle, 0, "shuffle_up"},
    {OpGroupNonUniformShuffleDown, shuffle, 0, "shuffle_down"},
    {OpGroupNonUniformRotateKHR, rotate},
    {OpGroupNonUniformBallot, ballot},
    {OpGroupNonUniformInverseBallot, askBallot, 0, "inverse_ballot"},
    {OpGroupNonUniformBallotBitExtract, askBallot, 0, "ballot_bit_extract"},
    {OpGroupNonUniformBallotFindLSB, askBallot, 0, "ballot_find_lsb"},
    {OpGroupNonUniformBallotFindMSB, askBallot, 0, "ballot_find_msb"},
    {OpGroupNonUniformBallotBitCount, countBallot},
    {OpGroupNonUniformIAdd, combine, kNonUniform, "add"},
    {OpGroupNonUniformFAdd, combine, kNonUniform, "add"},
    {OpGroupNonUniformIMul, combine, kNonUniform, "mul"},
    {OpGroupNonUniformFMul, combine, kNonUniform, "mul"},
    {OpGroupNonUniformSMin, combine, kNonUniform, "min", Signed},
    {OpGroupNonUniformUMin, combine, kNonUniform, "min"},
    {OpGroupNonUniformFMin, combine, kNonUniform, "min"},
    {OpGroupNonUniformSMax, combine, kNonUniform, "max", Signed},
    {OpGroupNonUniformUMax, combine, kNonUniform, "max"},
    {OpGroupNonUniformFMax, combine, kNonUniform, "max"},
    {OpGroupNonUniformBitwiseAnd, combine, kNonUniform, "and"},
    {OpGroupNonUniformBitwiseOr, combine, kNonUniform, "or"},
    {OpGroupNonUniformBitwiseXor, combine, kNonUniform, "xor"},
    {OpGroupNonUniformLogicalAnd, combine, kNonUniform, "and"},
    {OpGroupNonUniformLogicalOr, combine, kNonUniform, "or"},
    {OpGroupNonUniformLogicalXor, combine, kNonUniform, "xor"},

    {OpSubgroupShuffleINTEL, intelShuffle, 1, "shuffle"},
    {OpSubgroupShuffleXorINTEL, intelShuffle, 1, "shuffle_xor"},
    {OpSubgroupShuffleDownINTEL, intelShuffle, 2, "shuffle_down"},
    {OpSubgroupShuffleUpINTEL, intelShuffle, 2, "shuffle_up"},
    {OpSubgroupBlockReadINTEL, readBlock},
    {OpSubgroupBlockWriteINTEL, writeBlock},
    {OpSubgroupImageBlockReadINTEL, moveImageBlock, 0, "intel_sub_group_block_read"},
    {OpSubgroupImageBlockWriteINTEL, moveImageBlock, 0, "intel_sub_group_block_write"},
};

}  // namespace

llvm::ArrayRef<Rule> groupRules() { return kRules; }

}  // namespace weft::compiler::spirv
