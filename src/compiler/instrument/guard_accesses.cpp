#include "compiler/instrument/guard_accesses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/instrument/notes.hpp"
#include "compiler/target/target.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using check::Fault;

// Larger counts and strides are out of bounds in any case, and these keep a copy's span from wrapping round.
constexpr uint64_t kMaxCopyCount = uint64_t{1} << 19;
constexpr uint64_t kMaxCopyStride = uint64_t{1} << 36;

bool isElement(const Value& pointer, uint64_t bytes, const DataLayout& layout) {
  const auto* address = dyn_cast<GetElementPtrInst>(&pointer);
  if (!address) return true;
  const bool isMember = address->getSourceElementType()->isStructTy() && address->getNumIndices() > 1;
  return !isMember && layout.getTypeAllocSize(address->getResultElementType()) == bytes;
}

bool leadsToPieces(const Value* pointer) {
  SmallVector<const Value*> starts;
  getUnderlyingObjects(pointer, starts);
  return all_of(starts, [](const Value* start) { return noteOf(*start) == IrNote::Pieces; });
}

// OpenCL C has no memcpy, so a kernel may copy a struct in a loop over its words.
bool storesPiece(const Instruction& access) {
  const auto* piece = isa<StoreInst>(access) ? dyn_cast<LoadInst>(access.getOperand(0)) : nullptr;
  return piece && leadsToPieces(piece->getPointerOperand());
}

bool isInStruct(const Value* pointer) {
  for (;;) {
    const auto* step = dyn_cast<GetElementPtrInst>(pointer);
    if (step && step->getSourceElementType()->isStructTy()) return true;
    if (!step && !isa<AddrSpaceCastInst>(pointer) && noteOf(*pointer) != IrNote::Array) return false;
    pointer = cast<Instruction>(pointer)->getOperand(0);
  }
}

uint64_t recordBytesOf(const Value* pointer, const DataLayout& layout) {
  uint64_t bytes = 0;
  for (; isa<GetElementPtrInst, AddrSpaceCastInst>(pointer) || noteOf(*pointer) != IrNote::None;
       pointer = cast<Instruction>(pointer)->getOperand(0)) {
    const auto* step = dyn_cast<GetElementPtrInst>(pointer);
    Type* type = step ? step->getSourceElementType() : nullptr;
    if (type && (type->isStructTy() || layout.getTypeStoreSize(type) != layout.getTypeAllocSize(type)))
      bytes = layout.getTypeAllocSize(type);
    if (noteOf(*pointer) == IrNote::Unset) break;
  }
  return bytes;
}

class OperationFinder {
 public:
  OperationFinder(CheckEmitter& emitter, PointerOrigins& origins, Instruction& instruction)
      : emitter_(emitter), origins_(origins), builder_(&instruction), operation_{&instruction} {}

  MemoryOperation find() {
    Instruction& at = *operation_.instruction;
    if (isa<LoadInst, StoreInst>(at)) {
      add(getLoadStorePointerOperand(&at), bytesOf(getLoadStoreType(&at)), getLoadStoreAlignment(&at),
          {.kind = at.isAtomic() ? CheckSite::Atomic : CheckSite::Memory,
           .reads = isa<LoadInst>(at),
           .writes = isa<StoreInst>(at),
           .copiesStruct = storesPiece(at)});
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(at)) {
      const auto* update = dyn_cast<AtomicRMWInst>(&at);
      const bool reads = !update || update->getOperation() != AtomicRMWInst::Xchg || !at.use_empty();
      ConstantInt* bytes = bytesOf(at.getOperand(1)->getType());
      add(at.getOperand(0), bytes, Align(bytes->getZExtValue()),
          {.kind = CheckSite::Atomic, .reads = reads, .writes = true});
    } else if (auto* block = dyn_cast<MemIntrinsic>(&at)) {
      Value* bytes = builder_.CreateZExt(block->getLength(), builder_.getInt64Ty());
      add(block->getRawDest(), bytes, block->getDestAlign(), {.kind = CheckSite::Memory, .writes = true});
      if (auto* copy = dyn_cast<MemTransferInst>(block))
        add(copy->getRawSource(), bytes, copy->getSourceAlign(), {.kind = CheckSite::Memory, .reads = true});
    } else if (noteOf(at) == IrNote::Aligned) {
      add(at.getOperand(0), builder_.getInt64(0), cast<ConstantInt>(at.getOperand(1))->getAlignValue(), {});
    } else if (builtinOf(at).id == Builtin::AsyncCopy) {
      addAsyncCopy(cast<CallInst>(at));
    } else if (builtinOf(at).id == Builtin::AwaitCopies) {
      Value* count = builder_.CreateZExt(at.getOperand(0), builder_.getInt64Ty());
      add(at.getOperand(1), builder_.CreateMul(count, builder_.getInt64(sizeof(void*))), {},
          {.kind = CheckSite::AsyncWait, .reads = true});
    }
    return std::move(operation_);
  }

 private:
  ConstantInt* bytesOf(Type* type) {
    return builder_.getInt64(emitter_.entry().getDataLayout().getTypeStoreSize(type));
  }

  void add(Value* pointer, Value* bytes, MaybeAlign alignment, CheckSite site) {
    if (isa<Argument>(pointer->stripInBoundsConstantOffsets())) return;  // the argument block or the context
    if (const auto* fixed = dyn_cast<ConstantInt>(bytes); fixed && site.kind != CheckSite::AsyncCopy) {
      site.bytes = fixed->getZExtValue();
      site.isElement = isElement(*pointer, site.bytes, emitter_.entry().getDataLayout());
    }
    const Provenance provenance = origins_.of(pointer);
    append_range(site.objects, origins_.possibleObjects(provenance));
    for (const uint32_t object : site.objects) emitter_.tables().objects[object].mayBeWritten |= site.writes;
    site.isInStruct = isa<MemIntrinsic>(operation_.instruction) || isInStruct(pointer);
    site.recordBytes = recordBytesOf(pointer, emitter_.entry().getDataLayout());
    if (site.recordBytes == 0 && site.isInStruct) site.recordBytes = site.bytes;
    const Instruction& place =
        noteOf(*pointer) == IrNote::Target ? *cast<Instruction>(pointer) : *operation_.instruction;
    operation_.accesses.push_back(
        {pointer, bytes, alignment.valueOrOne().value(), emitter_.addSite(place, std::move(site)), provenance});
  }

  void addAsyncCopy(CallInst& copy) {
    const auto atMost = [&](Value* value, uint64_t limit) {
      return builder_.CreateBinaryIntrinsic(Intrinsic::umin, value, builder_.getInt64(limit));
    };
    const uint64_t elementBytes = parameterTypes(*copy.getCalledFunction()).front().pointeeBytes;
    Value* one = builder_.getInt64(1);
    Value* count = atMost(copy.getArgOperand(2), kMaxCopyCount);
    for (const unsigned side : {0, 1}) {
      Value* pointer = copy.getArgOperand(side);
      Value* elements = count;
      if (copy.arg_size() == 5 && pointer->getType()->getPointerAddressSpace() != kLocalSpace) {
        Value* last = builder_.CreateMul(builder_.CreateSub(count, one), atMost(copy.getArgOperand(3), kMaxCopyStride));
        elements = builder_.CreateSelect(builder_.CreateIsNull(count), count, builder_.CreateAdd(last, one));
      }
      add(pointer, builder_.CreateMul(elements, builder_.getInt64(elementBytes)), Align(elementBytes),
          {.kind = CheckSite::AsyncCopy,
           .reads = side == 1,
           .writes = side == 0,
           .bytes = elementBytes,
           .copiesStruct = leadsToPieces(copy.getArgOperand(1))});
    }
  }

  CheckEmitter& emitter_;
  PointerOrigins& origins_;
  IRBuilder<> builder_;
  MemoryOperation operation_;
};

// The bounds test is a single comparison, against a limit that seldom changes and can be hoisted.
Value* fits(IRBuilderBase& builder, Value* offset, Value* bytes, Value* room) {
  Value* positions = builder.CreateAdd(room, builder.getInt64(1));
  return builder.CreateICmpULT(offset, builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, positions, bytes));
}

Value* both(IRBuilderBase& builder, Value* a, Value* b) {
  return a == builder.getTrue() ? b : b == builder.getTrue() ? a : builder.CreateAnd(a, b);
}

class Guard {
 public:
  Guard(CheckEmitter& emitter, PointerOrigins& origins, MemoryOperation& operation)
      : emitter_(emitter), origins_(origins), operation_(operation), builder_(operation.instruction) {}

  void insert(bool forVectors) {
    Instruction& instruction = *operation_.instruction;
    operation_.guard = &instruction;
    if (emitter_.checks(Fault::Misaligned)) {
      for (const MemoryAccess& access : operation_.accesses) testAlignment(access);
      if (instruction.isAtomic() && needsAlignedAtomics() && !operation_.accesses.empty()) alignDown();
    }
    if (noteOf(instruction) == IrNote::Aligned) return;

    Value* inBounds = builder_.getTrue();
    for (const MemoryAccess& access : operation_.accesses) inBounds = both(builder_, inBounds, testBounds(access));
    if (inBounds == builder_.getTrue()) return;
    Instruction* masked = &instruction;
    if (forVectors) {
      CallInst* all = createMarker(builder_, Marker::All, surelyInBounds_);
      markLaneIndependent(*all);
      masked = instruction.clone();
      masked->insertBefore(makeConditional(instruction, all, masked));
    }
    Value* zeros = masked->getType()->isVoidTy() ? nullptr : Constant::getNullValue(masked->getType());
    const BasicBlock::iterator skipped = makeConditional(*masked, inBounds, zeros);
    operation_.guard = skipped->getParent()->getSinglePredecessor()->getTerminator();
    builder_.SetInsertPoint(skipped);
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    reportFailedTest();
  }

 private:
  struct Test {
    Value* passes;
    Problem problem;
    uint32_t site;
    FaultOperands operands;
  };

  // Weft aligns its own objects for any type, so only an argument's address adds to the offset: that may be the host's.
  void testAlignment(const MemoryAccess& access) {
    if (access.alignment == 1) return;
    Value* offset = access.provenance.offset;
    Value* start = origins_.choose(builder_, access.provenance, [&](uint32_t object) -> Value* {
      Value* argument = origins_.startOf(object);
      const bool mayBeHosts =
          isa_and_nonnull<Instruction>(argument) && access.alignment <= kMaxAlignment &&
          is_contained({kGlobalSpace, kConstantSpace}, argument->getType()->getPointerAddressSpace());
      return mayBeHosts ? builder_.CreatePtrToInt(argument, builder_.getInt64Ty()) : builder_.getInt64(0);
    });
    Value* address = start == builder_.getInt64(0) ? offset : builder_.CreateAdd(start, offset);
    emitter_.reportIf(builder_, builder_.CreateIsNotNull(builder_.CreateAnd(address, access.alignment - 1)),
                      Problem::Misaligned, access.site,
                      {access.provenance.object, offset, builder_.getInt64(access.alignment)});
  }

  // So that the kernel lives on after the report.
  void alignDown() {
    Use& pointer = operation_.instruction->getOperandUse(isa<StoreInst>(operation_.instruction) ? 1 : 0);
    Value* address = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
    Value* excess = builder_.CreateAnd(address, operation_.accesses.front().alignment - 1);
    pointer = builder_.CreatePtrAdd(pointer, builder_.CreateNeg(excess));
  }

  Value* testBounds(const MemoryAccess& access) {
    const Provenance& from = access.provenance;
    Value* room = origins_.objectBytes(builder_, from, access.space());
    Value* passes = fits(builder_, from.offset, access.bytes, room);
    tests_.push_back({passes, Problem::OutsideObject, access.site, {from.object, from.offset, access.bytes}});
    if (!from.arrayBytes) {
      surelyInBounds_ = both(builder_, surelyInBounds_, passes);
      return passes;
    }
    Value* within = builder_.CreateSub(from.offset, from.arrayStart);
    tests_.push_back({fits(builder_, within, access.bytes, from.arrayBytes),
                      Problem::OutsideArray,
                      access.site,
                      {from.object, within, from.arrayBytes}});
    // Unlike the element's place, that of its array is often the same in all lanes.
    Value* arrayFits = isa<Constant>(from.arrayBytes) ? fits(builder_, from.arrayStart, from.arrayBytes, room) : passes;
    surelyInBounds_ = both(builder_, surelyInBounds_, both(builder_, arrayFits, tests_.back().passes));
    return both(builder_, passes, tests_.back().passes);
  }

  // One report call with selected operands is far less code than a call for each test.
  void reportFailedTest() {
    const auto operandsOf = [&](const Test& test) {
      return std::array<Value*, 5>{builder_.getInt32(test.site), builder_.getInt32(static_cast<uint32_t>(test.problem)),
                                   test.operands.object, test.operands.first, test.operands.second};
    };
    std::array<Value*, 5> chosen = operandsOf(tests_.back());
    for (const Test& test : drop_begin(reverse(tests_)))
      for (auto [value, own] : zip_equal(chosen, operandsOf(test)))
        if (value != own) value = builder_.CreateSelect(test.passes, value, own);
    emitter_.report(builder_, chosen[0], chosen[1], {chosen[2], chosen[3], chosen[4]});
  }

  // Runs the instruction only if `condition` holds, with `otherwise` as its result if not. Returns the other side's
  // end.
  static BasicBlock::iterator makeConditional(Instruction& instruction, Value* condition, Value* otherwise) {
    Instruction* taken = nullptr;
    Instruction* skipped = nullptr;
    SplitBlockAndInsertIfThenElse(condition, instruction.getIterator(), &taken, &skipped,
                                  MDBuilder(instruction.getContext()).createLikelyBranchWeights());
    if (!instruction.use_empty()) {
      PHINode* result = PHINode::Create(instruction.getType(), 2, "", instruction.getParent()->begin());
      instruction.replaceAllUsesWith(result);
      result->addIncoming(&instruction, taken->getParent());
      result->addIncoming(otherwise, skipped->getParent());
    }
    instruction.moveBefore(taken->getIterator());
    return skipped->getIterator();
  }

  CheckEmitter& emitter_;
  PointerOrigins& origins_;
  MemoryOperation& operation_;
  IRBuilder<> builder_;
  SmallVector<Test> tests_;
  Value* surelyInBounds_ = builder_.getTrue();
};

}  // namespace

std::vector<MemoryOperation> findMemoryOperations(CheckEmitter& emitter, PointerOrigins& origins) {
  std::vector<MemoryOperation> operations;
  for (Instruction* instruction : SmallVector<Instruction*>(make_pointer_range(instructions(emitter.entry())))) {
    if (isUnchecked(*instruction) || !(instruction->mayReadOrWriteMemory() || isa<CallInst>(instruction))) continue;
    MemoryOperation operation = OperationFinder(emitter, origins, *instruction).find();
    if (!operation.accesses.empty()) operations.push_back(std::move(operation));
  }
  return operations;
}

void guardOperations(CheckEmitter& emitter, PointerOrigins& origins, std::vector<MemoryOperation>& operations,
                     bool forVectors) {
  // Last to first, so that splitting a block moves only what lies before the next guard.
  for (MemoryOperation& operation : reverse(operations)) Guard(emitter, origins, operation).insert(forVectors);
}

}  // namespace weft::compiler
