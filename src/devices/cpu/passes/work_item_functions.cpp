#include "devices/cpu/passes/work_item_functions.hpp"

#include <llvm/IR/Module.h>

#include "devices/cpu/common/kernel_abi.hpp"
#include "devices/cpu/passes/entry_function.hpp"
#include "devices/cpu/passes/lower_printf.hpp"
#include "devices/cpu/passes/markers.hpp"

namespace weft::cpu {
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
  Value* localSize(unsigned d) {
    return key_.localSize[d] != 0 ? constant(key_.localSize[d]) : field(offsetof(WorkContext, localSize), d);
  }
  Value* globalId(unsigned d) { return add(add(add(boxStart(d), globalOffset(d)), gang(d)), lane(d)); }

  Value* localId(unsigned d) {
    if (key_.groupBoxes) return add(gang(d), lane(d));
    Value* gangStart = add(boxStart(d), gang(d));
    if (gangsStayInGroups(d)) return add(builder_.CreateURem(gangStart, localSize(d)), lane(d));
    return builder_.CreateURem(add(gangStart, lane(d)), localSize(d));
  }

  Value* groupId(unsigned d) {
    if (key_.groupBoxes) return field(offsetof(WorkContext, groupId), d);
    Value* gangStart = add(boxStart(d), gang(d));
    return builder_.CreateUDiv(gangsStayInGroups(d) ? gangStart : add(gangStart, lane(d)), localSize(d));
  }

  Value* asSize(Value* value) { return builder_.CreateZExt(value, builder_.getInt64Ty(), "", /*IsNonNeg=*/true); }

 private:
  bool hasLanes(unsigned d) const { return key_.width > 1 && d == key_.laneDimension; }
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
    if (key_.groupBoxes) return builder_.CreateMul(groupId(d), localSize(d), "", true, key_.smallIds);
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

  Value* lane(unsigned d) {
    return hasLanes(d) ? bounded(createMarker(builder_, Marker::Lane), key_.width) : constant(0);
  }

  IRBuilderBase& builder_;
  const VariantKey& key_;
  IntegerType* type_;
};

struct Query {
  StringLiteral symbol;
  Value* (Queries::*answer)(unsigned);
  uint64_t pastLastDimension;
};

constexpr Query kQueries[] = {
    {"_Z13get_global_idj", &Queries::globalId, 0},         {"_Z12get_local_idj", &Queries::localId, 0},
    {"_Z12get_group_idj", &Queries::groupId, 0},           {"_Z15get_global_sizej", &Queries::globalSize, 1},
    {"_Z14get_local_sizej", &Queries::localSize, 1},       {"_Z14get_num_groupsj", &Queries::groupCount, 1},
    {"_Z17get_global_offsetj", &Queries::globalOffset, 0},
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
  replaceCalls(entry, query.symbol, [&](IRBuilderBase& builder, CallInst& call) {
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
  replaceCalls(entry, "_Z12get_work_dimv", [](IRBuilderBase& builder, CallInst& call) {
    return loadContextField(builder, call.getType(), offsetof(WorkContext, dimensions));
  });
  replaceCalls(entry, kPrintfBufferSymbol, [](IRBuilderBase& builder, CallInst& call) {
    return loadContextField(builder, call.getType(), offsetof(WorkContext, output));
  });
  replaceCalls(entry, "_Z7barrierj",
               [](IRBuilderBase& builder, CallInst&) { return createMarker(builder, Marker::Barrier); });
  // One thread runs a whole group, and x86 lets only a load pass a store. For all else the compiler alone is held back.
  for (const StringRef fence : {"_Z9mem_fencej", "_Z14read_mem_fencej", "_Z15write_mem_fencej"})
    replaceCalls(entry, fence, [&](IRBuilderBase& builder, CallInst& call) {
      const auto* flags = dyn_cast<ConstantInt>(call.getArgOperand(0));
      const bool isFull = fence == "_Z9mem_fencej" && (!flags || (flags->getZExtValue() & kGlobalFence) != 0);
      return builder.CreateFence(isFull ? AtomicOrdering::SequentiallyConsistent : AtomicOrdering::AcquireRelease);
    });
}

void maskLanesPastBox(Function& entry, const VariantKey& key) {
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  Value* gang = createMarker(builder, Marker::Gang, builder.getInt32(key.laneDimension));
  Value* position = builder.CreateAdd(gang, createMarker(builder, Marker::Lane));
  createMarker(builder, Marker::Mask, builder.CreateICmpSLT(position, boxExtent(builder, key, key.laneDimension)));
}

void resolveForOneLane(Function& entry) {
  replaceByOperand(entry, Marker::All);
  for (CallInst* call : findMarkers(entry, Marker::Lane)) {
    call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
    call->eraseFromParent();
  }
}

Value* boxExtent(IRBuilderBase& builder, const VariantKey& key, unsigned dimension) {
  if (key.groupBoxes && key.localSize[dimension] != 0) return builder.getInt32(key.localSize[dimension]);
  Value* end = loadComponent(builder, builder.getInt32Ty(), offsetof(WorkContext, end), dimension);
  return builder.CreateSub(end, loadComponent(builder, builder.getInt32Ty(), offsetof(WorkContext, begin), dimension));
}

}  // namespace weft::cpu
