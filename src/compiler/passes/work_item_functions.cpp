#include "compiler/passes/work_item_functions.hpp"

#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "abi/builtins.hpp"
#include "abi/kernel_abi.hpp"
#include "abi/printf_abi.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/passes/entry_function.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kGlobalFence = 2;  // CLK_GLOBAL_MEM_FENCE

Value* loadComponent(IRBuilderBase& builder, Type* type, size_t field, unsigned dimension) {
  return loadContextField(builder, type, field + dimension * sizeof(uint64_t));
}

// Computes in 32 bits where the key allows, so that `int x = get_global_id(0)` never touches a 64-bit vector.
class Queries {
 public:
  Queries(IRBuilderBase& builder, const VariantKey& key)
      : builder_(builder), key_(key), type_(builder.getIntNTy(key.smallIds ? 32 : 64)) {}

  Value* globalSize(unsigned d) { return field(offsetof(WorkContext, globalSize), d); }
  Value* groupCount(unsigned d) { return field(offsetof(WorkContext, groupCount), d); }
  Value* globalOffset(unsigned d) {
    return key_.zeroOffset ? constant(0) : field(offsetof(WorkContext, globalOffset), d);
  }
  Value* enqueuedSize(unsigned d) {
    return key_.localSize[d] != 0 ? constant(key_.localSize[d]) : field(offsetof(WorkContext, localSize), d);
  }
  Value* localSize(unsigned d) {
    if (!key_.hasShortGroup(d)) return enqueuedSize(d);
    Value* rest = builder_.CreateSub(globalSize(d), builder_.CreateMul(groupId(d), enqueuedSize(d)));
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, enqueuedSize(d), rest);
  }

  Value* globalId(unsigned d) {
    Value* start = add(boxStart(d), globalOffset(d));
    return key_.flatGroups ? add(start, localId(d)) : add(add(start, gang(d)), lane(d));
  }

  Value* localLinearId(unsigned /*unused*/) {
    if (key_.flatGroups)
      return add(bounded(createMarker(builder_, Marker::Gang, builder_.getInt32(0)), 1U << 30), lane(0));
    Value* row = add(builder_.CreateMul(localId(2), localSize(1)), localId(1));
    return add(builder_.CreateMul(row, localSize(0)), localId(0));
  }

  Value* localId(unsigned d) {
    if (key_.flatGroups) {
      Value* id = localLinearId(0);
      for (unsigned inner = 0; inner < d; ++inner) id = builder_.CreateUDiv(id, localSize(inner));
      return builder_.CreateURem(id, localSize(d));
    }
    if (key_.groupBoxes) return add(gang(d), lane(d));
    Value* gangStart = add(boxStart(d), gang(d));
    if (gangsStayInGroups(d)) return add(builder_.CreateURem(gangStart, enqueuedSize(d)), lane(d));
    return builder_.CreateURem(add(gangStart, lane(d)), enqueuedSize(d));
  }

  Value* groupId(unsigned d) {
    if (key_.groupBoxes) {
      Value* first = field(offsetof(WorkContext, groupId), d);
      return key_.lanes == LaneLayout{static_cast<uint8_t>(d), true} ? add(first, laneNumber()) : first;
    }
    Value* gangStart = add(boxStart(d), gang(d));
    return builder_.CreateUDiv(gangsStayInGroups(d) ? gangStart : add(gangStart, lane(d)), enqueuedSize(d));
  }

  Value* asSize(Value* value) { return builder_.CreateZExt(value, builder_.getInt64Ty(), "", /*IsNonNeg=*/true); }

 private:
  bool hasLanes(unsigned d) const { return key_.width > 1 && !key_.lanes.acrossGroups && d == key_.lanes.dimension; }
  bool gangsStayInGroups(unsigned d) const {
    return !hasLanes(d) || (key_.localSize[d] != 0 && key_.localSize[d] % key_.width == 0);
  }

  Value* constant(uint64_t value) { return ConstantInt::get(type_, value); }
  Value* add(Value* a, Value* b) { return builder_.CreateAdd(a, b, "", key_.smallIds, key_.smallIds); }

  Value* field(size_t offset, unsigned d) {
    auto* load = cast<Instruction>(loadComponent(builder_, type_, offset, d));
    if (key_.smallIds) {
      Metadata* bounds[] = {ConstantAsMetadata::get(builder_.getInt32(0)),
                            ConstantAsMetadata::get(builder_.getInt32(INT32_MAX))};
      load->setMetadata(LLVMContext::MD_range, MDNode::get(load->getContext(), bounds));
    }
    return load;
  }

  // Written so that the vectorizer can see which multiple of the width it is.
  Value* boxStart(unsigned d) {
    if (key_.groupBoxes) return builder_.CreateMul(groupId(d), enqueuedSize(d), "", true, key_.smallIds);
    Value* start = field(offsetof(WorkContext, begin), d);
    return hasLanes(d) ? builder_.CreateAnd(start, ConstantInt::getSigned(type_, -key_.width)) : start;
  }

  Value* bounded(CallInst* marker, uint32_t limit) {
    marker->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, limit)));
    return builder_.CreateZExt(marker, type_);
  }

  Value* gang(unsigned d) {
    const uint32_t extent = key_.groupBoxes ? key_.localSize[d] : 0;
    if (extent == 1) return constant(0);
    return bounded(createMarker(builder_, Marker::Gang, builder_.getInt32(d)), extent != 0 ? extent : 1U << 30);
  }

  Value* laneNumber() { return bounded(createMarker(builder_, Marker::Lane), key_.width); }
  Value* lane(unsigned d) { return hasLanes(d) ? laneNumber() : constant(0); }

  IRBuilderBase& builder_;
  const VariantKey& key_;
  IntegerType* type_;
};

struct Query {
  Builtin function;
  Value* (Queries::*answer)(unsigned);
  uint64_t pastLastDimension;
};

constexpr Query kQueries[] = {
    {Builtin::GlobalId, &Queries::globalId, 0},
    {Builtin::LocalId, &Queries::localId, 0},
    {Builtin::GroupId, &Queries::groupId, 0},
    {Builtin::GlobalSize, &Queries::globalSize, 1},
    {Builtin::LocalSize, &Queries::localSize, 1},
    {Builtin::GroupCount, &Queries::groupCount, 1},
    {Builtin::GlobalOffset, &Queries::globalOffset, 0},
    {Builtin::EnqueuedLocalSize, &Queries::enqueuedSize, 1},
    {Builtin::LocalLinearId, &Queries::localLinearId, 0},
};

void replaceCalls(Function& entry, StringRef symbol, function_ref<Value*(IRBuilderBase&, CallInst&)> lower) {
  Function* callee = entry.getParent()->getFunction(symbol);
  if (!callee) return;
  for (User* user : make_early_inc_range(callee->users())) {
    auto* call = cast<CallInst>(user);
    if (call->getFunction() != &entry) continue;
    IRBuilder<> builder(call);
    Value* result = lower(builder, *call);
    if (!call->use_empty()) call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

void lowerQuery(Function& entry, const VariantKey& key, const Query& query) {
  // Answered once, at the top, where the answer is at hand for every block.
  std::array<Value*, 3> answers{};
  const auto answer = [&](unsigned dimension) {
    if (!answers[dimension]) {
      IRBuilder<> top(&entry.getEntryBlock(), entry.getEntryBlock().begin());
      Queries queries(top, key);
      answers[dimension] = queries.asSize((queries.*query.answer)(dimension));
    }
    return answers[dimension];
  };
  replaceCalls(entry, symbolOf(query.function), [&](IRBuilderBase& builder, CallInst& call) {
    if (call.arg_empty()) return answer(0);
    Value* dimension = call.getArgOperand(0);
    Value* result = builder.getInt64(query.pastLastDimension);
    if (auto* fixed = dyn_cast<ConstantInt>(dimension))
      return fixed->getZExtValue() < 3 ? answer(fixed->getZExtValue()) : result;
    for (unsigned d = 0; d < 3; ++d)
      result = builder.CreateSelect(builder.CreateICmpEQ(dimension, builder.getInt32(d)), answer(d), result);
    return result;
  });
}

}  // namespace

void lowerWorkItemFunctions(Function& entry, const VariantKey& key) {
  for (const Query& query : kQueries) lowerQuery(entry, key, query);
  replaceCalls(entry, symbolOf(Builtin::WorkDimensions), [](IRBuilderBase& builder, CallInst& call) {
    return loadContextField(builder, call.getType(), offsetof(WorkContext, dimensions));
  });
  replaceCalls(entry, kPrintfBufferSymbol, [](IRBuilderBase& builder, CallInst& call) {
    return loadContextField(builder, call.getType(), offsetof(WorkContext, output));
  });
  replaceCalls(entry, kExchangeSymbol, [](IRBuilderBase& builder, CallInst& call) {
    return loadContextField(builder, call.getType(), offsetof(WorkContext, exchange));
  });
  replaceCalls(entry, symbolOf(Builtin::Barrier),
               [](IRBuilderBase& builder, CallInst&) { return createMarker(builder, Marker::Barrier); });
  // One thread runs a whole group, so a fence on local memory asks nothing of the CPU.
  for (const Builtin fence : {Builtin::Fence, Builtin::ReadFence, Builtin::WriteFence})
    replaceCalls(entry, symbolOf(fence), [&](IRBuilderBase& builder, CallInst& call) {
      const auto* flags = dyn_cast<ConstantInt>(call.getArgOperand(0));
      const bool isGlobal = !flags || (flags->getZExtValue() & kGlobalFence) != 0;
      const bool isFull = isGlobal && fence == Builtin::Fence;
      return builder.CreateFence(isFull ? AtomicOrdering::SequentiallyConsistent : AtomicOrdering::AcquireRelease,
                                 isGlobal ? SyncScope::System : SyncScope::SingleThread);
    });
}

void findSpacesByAddress(Function& entry) {
  replaceCalls(entry, kSpaceOfSymbol, [](IRBuilderBase& builder, CallInst& call) {
    Value* address = builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty());
    const auto isWithin = [&](size_t start, size_t end) {
      Value* first = loadContextField(builder, address->getType(), start);
      Value* bytes = builder.CreateSub(loadContextField(builder, address->getType(), end), first);
      return builder.CreateICmpULE(builder.CreateSub(address, first), bytes);
    };
    Value* isPrivate = builder.CreateOr(isWithin(offsetof(WorkContext, scratch), offsetof(WorkContext, scratchEnd)),
                                        isWithin(offsetof(WorkContext, stack), offsetof(WorkContext, stackEnd)));
    return builder.CreateSelect(
        isWithin(offsetof(WorkContext, localMemory), offsetof(WorkContext, localEnd)), builder.getInt32(kLocalSpace),
        builder.CreateSelect(isPrivate, builder.getInt32(kPrivateSpace), builder.getInt32(kGlobalSpace)));
  });
}

void maskLanesPastBox(Function& entry, const VariantKey& key) {
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  const unsigned d = key.lanes.dimension;
  const auto field = [&](size_t offset) { return loadComponent(builder, builder.getInt32Ty(), offset, d); };
  const bool areGroups = key.lanes.acrossGroups;
  Value* first =
      areGroups ? field(offsetof(WorkContext, groupId)) : createMarker(builder, Marker::Gang, builder.getInt32(d));
  Value* position = builder.CreateAdd(first, createMarker(builder, Marker::Lane));
  Value* end = areGroups ? field(offsetof(WorkContext, groupCount)) : boxExtent(builder, key, d);
  if (areGroups && key.busyLanes != 0)
    end =
        builder.CreateBinaryIntrinsic(Intrinsic::smin, end, builder.CreateAdd(first, builder.getInt32(key.busyLanes)));
  createMarker(builder, Marker::Mask, builder.CreateICmpSLT(position, end));
}

void resolveForOneLane(Function& entry) {
  replaceByOperand(entry, Marker::All);
  for (CallInst* call : findMarkers(entry, Marker::Lane)) {
    call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
    call->eraseFromParent();
  }
}

Value* boxExtent(IRBuilderBase& builder, const VariantKey& key, unsigned dimension) {
  const auto extent = [&](unsigned d) -> Value* {
    if (key.groupBoxes && key.localSize[d] != 0 && !key.hasShortGroup(d)) return builder.getInt32(key.localSize[d]);
    Value* end = loadComponent(builder, builder.getInt32Ty(), offsetof(WorkContext, end), d);
    return builder.CreateSub(end, loadComponent(builder, builder.getInt32Ty(), offsetof(WorkContext, begin), d));
  };
  if (!key.flatGroups) return extent(dimension);
  return dimension == 0 ? builder.CreateMul(builder.CreateMul(extent(0), extent(1)), extent(2)) : builder.getInt32(1);
}

}  // namespace weft::compiler
