#include "compiler/vectorizer/prefetch.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/vectorizer/access_pattern.hpp"
#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// An iteration with a few gathers takes about a third of the time that memory needs to answer.
constexpr unsigned kIterationsAhead = 4;
constexpr size_t kMaxPathInstructions = 80;
constexpr size_t kMaxPrefetches = 4;

// What each iteration adds to one of the header's phis, if the loop does not change that.
Value* stepOf(const Instruction& phi, const Loop& loop) {
  if (phi.getParent() != loop.getHeader()) return nullptr;
  Value* next = cast<PHINode>(phi).getIncomingValueForBlock(loop.getLoopLatch());
  Value* step = nullptr;
  const bool adds =
      match(next, m_c_FAdd(m_Specific(&phi), m_Value(step))) || match(next, m_c_Add(m_Specific(&phi), m_Value(step)));
  return adds && loop.isLoopInvariant(step) ? step : nullptr;
}

bool followsPath(const LoadInst& load, const Loop& loop) {
  SmallSetVector<const Value*, 32> sources;
  sources.insert(load.getPointerOperand());
  bool moves = false;
  bool hasReals = false;
  for (size_t next = 0; next < sources.size(); ++next) {
    const auto* source = dyn_cast<Instruction>(sources[next]);
    if (!source || !loop.contains(source)) continue;
    hasReals |= source->getType()->isFloatingPointTy();
    if (isa<PHINode>(source)) {
      if (!stepOf(*source, loop)) return false;
      moves = true;
      continue;
    }
    if (source->mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(source) || next > 2 * kMaxPathInstructions)
      return false;
    sources.insert_range(source->operand_values());
  }
  return moves && hasReals;
}

// Emits, at the top of a loop, what its values will be some iterations later.
class Future {
 public:
  explicit Future(const Loop& loop)
      : loop_(loop), builder_(loop.getHeader(), loop.getHeader()->getFirstInsertionPt()) {}

  void prefetch(Value* pointer) { createPrefetch(builder_, of(pointer), CacheLevel::First); }

 private:
  Value* of(Value* value) {
    auto* source = dyn_cast<Instruction>(value);
    if (!source || !loop_.contains(source)) return value;
    if (Value* known = copies_.lookup(source)) return known;
    Value* later = isa<PHINode>(source) ? advanced(*source) : copied(*source);
    return copies_[source] = later;
  }

  Value* advanced(Instruction& phi) {
    Value* step = stepOf(phi, loop_);
    Type* type = phi.getType();
    if (type->isFPOrFPVectorTy())
      return builder_.CreateFAdd(&phi, builder_.CreateFMul(step, ConstantFP::get(type, kIterationsAhead)));
    return builder_.CreateAdd(
        &phi, builder_.CreateMul(step, ConstantInt::get(type, kIterationsAhead, false, /*ImplicitTrunc=*/true)));
  }

  // Past the loop's end the address may be anything, which does a prefetch no harm.
  Value* copied(const Instruction& source) {
    Instruction* copy = source.clone();
    for (Use& operand : copy->operands()) operand = of(operand);
    copy->dropUBImplyingAttrsAndMetadata();
    return builder_.Insert(copy);
  }

  const Loop& loop_;
  IRBuilder<> builder_;
  DenseMap<const Value*, Value*> copies_;
};

}  // namespace

void createPrefetch(IRBuilderBase& builder, Value* pointer, CacheLevel level) {
  constexpr unsigned kRead = 0;
  constexpr unsigned kData = 1;
  builder.CreateIntrinsic(
      Intrinsic::prefetch, pointer->getType(),
      {pointer, builder.getInt32(kRead), builder.getInt32(static_cast<unsigned>(level)), builder.getInt32(kData)});
}

unsigned prefetchAlongPaths(Function& function, FunctionAnalysisManager& analyses, const VectorTarget& target) {
  const auto& loops = analyses.getResult<LoopAnalysis>(function);
  if (loops.empty()) return 0;
  const auto shapes = ShapeAnalysis::estimate(function, target);
  unsigned count = 0;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm()) continue;
    const unsigned mostIterations =
        analyses.getResult<ScalarEvolutionAnalysis>(function).getSmallConstantMaxTripCount(loop);
    if (mostIterations != 0 && mostIterations <= 2 * kIterationsAhead) continue;
    SmallVector<LoadInst*> loads;
    const auto sharesLine = [&](LoadInst& load) {
      const Address address = lowAddressOf(load);
      return any_of(loads, [&](LoadInst* other) {
        const Address known = lowAddressOf(*other);
        return address.differsByConstant(known) && std::abs(address.fixed - known.fixed) < kCacheLineBytes;
      });
    };
    for (BasicBlock* block : loop->blocks())
      for (Instruction& instruction : *block)
        if (auto* load = dyn_cast<LoadInst>(&instruction);
            load && loads.size() < kMaxPrefetches && load->getPointerAddressSpace() == kGlobalSpace &&
            !shapes.shapeOf(load->getPointerOperand()).isLinear() && followsPath(*load, *loop) && !sharesLine(*load))
          loads.push_back(load);
    Future future(*loop);
    for (LoadInst* load : loads) {
      future.prefetch(load->getPointerOperand());
      markPrefetched(*load);
    }
    count += loads.size();
  }
  return count;
}

}  // namespace weft::compiler
