#include "compiler/instrument/count_costs.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/shared_accesses.hpp"
#include "compiler/instrument/frame_table.hpp"
#include "compiler/passes/gang_calls.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// A GPU accesses at most this much for a work-item at once, and no more than it knows to be aligned.
constexpr uint64_t kMaxRequestBytes = 16;
// A copy that needs more requests is estimated from its first ones.
constexpr uint64_t kMaxRequests = 32;

struct Extent {
  uint64_t bytes;
  uint64_t alignment;
  uint64_t stride = 0;  // of SharedAccess::index
};

Extent extentOf(Instruction& instruction, const SharedAccess& access) {
  const DataLayout& layout = instruction.getDataLayout();
  if (isa<LoadInst, StoreInst>(instruction))
    return {layout.getTypeAllocSize(getLoadStoreType(&instruction)), getLoadStoreAlignment(&instruction).value()};
  if (const auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
    const auto* length = dyn_cast<ConstantInt>(block->getLength());
    const MaybeAlign alignment = access.writes ? block->getDestAlign() : cast<MemTransferInst>(block)->getSourceAlign();
    return {length ? length->getZExtValue() : 0, alignment.valueOrOne().value()};
  }
  auto& call = cast<CallInst>(instruction);
  Type* type = !call.getType()->isVoidTy() ? call.getType()
                                           : call.getArgOperand(access.isAtomic && call.arg_size() > 1)->getType();
  if (access.isAtomic) return {std::max<uint64_t>(type->getScalarSizeInBits() / 8, 4), kMaxRequestBytes};
  const StringRef name = builtinName(call);
  const uint64_t element = name.contains("_half") ? 2 : type->getScalarSizeInBits() / 8;
  const auto* vector = dyn_cast<FixedVectorType>(type);
  const uint64_t bytes = element * (vector ? vector->getNumElements() : 1);
  const bool isAligned = builtinOf(call).id == Builtin::AlignedHalfAccess;
  return isAligned ? Extent{PowerOf2Ceil(bytes), PowerOf2Ceil(bytes), PowerOf2Ceil(bytes)}
                   : Extent{bytes, element, bytes};
}

class Counters {
 public:
  explicit Counters(Module& module) : frames_(module, table_.frames) {}

  void addTo(BasicBlock& block) {
    CostTable::Site lines;
    SmallDenseSet<std::pair<const DIFile*, unsigned>> seen;
    for (Instruction* instruction : SmallVector<Instruction*>(make_pointer_range(block))) {
      const DILocation* place = instruction->getDebugLoc().get();
      if (!place || place->getLine() == 0 || instruction->isTerminator()) continue;
      if (seen.insert({place->getFile(), place->getLine()}).second) lines.frames.push_back(frames_.of(place));
      for (const SharedAccess& access : sharedAccessesOf(*instruction)) countRequests(*instruction, access);
    }
    IRBuilder<> builder(&*block.getFirstNonPHIOrDbgOrAlloca());
    if (!lines.frames.empty()) count(builder, std::move(lines), {});
  }

  CostTable take() { return std::move(table_); }

 private:
  void count(IRBuilderBase& builder, CostTable::Site site, ArrayRef<Value*> operands) {
    createGangCall(builder, kCostSymbol, table_.sites.size(), builder.getInt64(0), operands, /*needsWholeGang=*/true);
    table_.sites.push_back(std::move(site));
  }

  void countRequests(Instruction& instruction, const SharedAccess& access) {
    const Extent extent = extentOf(instruction, access);
    const uint64_t step = MinAlign(MinAlign(extent.bytes, extent.alignment), kMaxRequestBytes);
    IRBuilder<> builder(&instruction);
    Value* address = builder.CreatePtrToInt(access.pointer, builder.getInt64Ty());
    if (access.index)
      address = builder.CreateAdd(address, builder.CreateMul(access.index, builder.getInt64(extent.stride)));
    for (uint64_t request = 0; request < std::min(extent.bytes / step, kMaxRequests); ++request)
      count(builder, {{frames_.of(instruction.getDebugLoc().get())}, static_cast<uint32_t>(step)},
            builder.CreateAdd(address, builder.getInt64(request * step)));
  }

  CostTable table_;
  FrameTable frames_;
};

}  // namespace

CostTable countCosts(Module& module) {
  Counters counters(module);
  for (Function* function : SmallVector<Function*>(make_pointer_range(module)))
    if (function->getCallingConv() != CallingConv::SPIR_KERNEL)
      for (BasicBlock& block : *function) counters.addTo(block);
  return counters.take();
}

}  // namespace weft::compiler
