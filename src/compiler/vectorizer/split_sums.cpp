#include "compiler/vectorizer/split_sums.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include <map>

#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kRegistersForFactors = 4;
constexpr uint64_t kBufferBytes = 12 << 10;  // a part of the first-level cache
constexpr uint64_t kLeastBufferedIterations = 4;
constexpr unsigned kLeastUsesOfFactor = 2;  // or writing it to the buffer costs as much as the spills did
constexpr size_t kMaxSums = 1024;

// A value that the loop carries, and that only its own next value depends on.
struct Sum {
  PHINode* phi;
  SmallVector<Instruction*, 4> steps;       // in order; the last is the next iteration's value
  SmallSetVector<Instruction*, 4> factors;  // what the steps take from the rest of the loop
};

bool isArithmetic(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call ? isTriviallyVectorizable(call->getIntrinsicID())
              : isa<BinaryOperator, SelectInst>(instruction) && !instruction.isIntDivRem();
}

std::optional<Sum> findSum(PHINode& phi, const Loop& loop, const DominatorTree& dominators) {
  if (!phi.getType()->isVectorTy() || phi.getType()->isIntOrIntVectorTy(1)) return std::nullopt;
  const auto canMove = [&](const Instruction* step) {
    return loop.contains(step) && isArithmetic(*step) && dominators.dominates(step->getParent(), loop.getLoopLatch());
  };
  Sum sum{&phi};
  Instruction* last = &phi;
  while (last != phi.getIncomingValueForBlock(loop.getLoopLatch())) {
    if (!last->hasOneUse() || !canMove(last->user_back())) return std::nullopt;
    Instruction* step = last->user_back();
    for (Value* operand : step->operands())
      if (auto* product = dyn_cast<BinaryOperator>(operand);
          product && product != last && product->hasOneUse() && canMove(product) &&
          is_contained({Instruction::Mul, Instruction::FMul}, product->getOpcode()))
        sum.steps.push_back(product);
    sum.steps.push_back(last = step);
  }
  if (last == &phi ||
      any_of(last->users(), [&](User* user) { return user != &phi && loop.contains(cast<Instruction>(user)); }))
    return std::nullopt;
  const SmallPtrSet<Instruction*, 8> own(from_range, sum.steps);
  for (Instruction* step : sum.steps)
    for (Value* operand : step->operands())
      if (auto* factor = dyn_cast<Instruction>(operand);
          factor && factor != &phi && loop.contains(factor) && !own.contains(factor))
        sum.factors.insert(factor);
  return sum;
}

// Two phis may feed one step, which then belongs to neither.
SmallVector<Sum, 0> findSums(const Loop& loop, const DominatorTree& dominators) {
  SmallVector<Sum, 0> sums;
  DenseMap<const Instruction*, unsigned> owners;
  for (PHINode& phi : loop.getHeader()->phis())
    if (std::optional<Sum> sum = findSum(phi, loop, dominators)) sums.push_back(std::move(*sum));
  for (const Sum& sum : sums)
    for (const Instruction* step : sum.steps) ++owners[step];
  erase_if(sums, [&](const Sum& sum) {
    return any_of(sum.steps, [&](const Instruction* step) { return owners[step] > 1; });
  });
  return sums;
}

// Takes the sums that need the fewest factors besides those of the ones already taken.
SmallVector<Sum, 0> takePart(SmallVector<Sum, 0>& sums, size_t count) {
  SmallVector<Sum, 0> part;
  SmallPtrSet<Instruction*, 16> needed;
  const auto news = [&](const Sum& sum) {
    return count_if(sum.factors, [&](Instruction* f) { return !needed.contains(f); });
  };
  while (part.size() < count) {
    Sum* best = std::ranges::min_element(sums, {}, news);
    needed.insert_range(best->factors);
    part.push_back(std::move(*best));
    sums.erase(best);
  }
  return part;
}

class Splitter {
 public:
  Splitter(Loop& loop, SmallVector<Sum, 0> sums)
      : loop_(loop),
        function_(*loop.getHeader()->getParent()),
        sums_(std::move(sums)),
        builder_(function_.getContext()) {
    SetVector<Value*> stored;
    for (const Sum& sum : sums_)
      for (Instruction* factor : sum.factors) stored.insert(bufferedForm(factor));
    const auto bytesOf = [&](const Value* value) -> uint64_t {
      return function_.getDataLayout().getTypeAllocSize(value->getType());
    };
    for (const bool areVectors : {true, false})  // the vectors first, so that they are aligned
      for (Value* value : stored)
        if (value->getType()->isVectorTy() == areVectors)
          offsets_[value] = std::exchange(rowBytes_, rowBytes_ + bytesOf(value));
    rowBytes_ = alignTo(std::max<uint64_t>(rowBytes_, 1), kRowAlignment);
  }

  bool pays() const {
    size_t steps = 0;
    for (const Sum& sum : sums_) steps += sum.steps.size();
    return steps >= kLeastUsesOfFactor * offsets_.size();
  }
  uint64_t rows() const { return kBufferBytes / rowBytes_; }

  // `mostIterations` is zero if unknown. The loop runs in strips that fill the buffer.
  void run(AllocaInst& buffer, unsigned parts, unsigned mostIterations) {
    buffer_ = &buffer;
    BasicBlock* latch = loop_.getLoopLatch();
    BasicBlock* exit = loop_.getExitBlock();
    auto* branch = cast<BranchInst>(latch->getTerminator());
    const bool needsStrips = mostIterations == 0 || mostIterations > rows();
    BasicBlock* start = loop_.getLoopPreheader();
    if (needsStrips) start = startStrips();

    builder_.SetInsertPoint(loop_.getHeader(), loop_.getHeader()->begin());
    PHINode* row = builder_.CreatePHI(builder_.getInt64Ty(), 2, "row");
    for (const auto& [value, offset] : offsets_) {
      builder_.SetInsertPoint(latch->getTerminator());
      if (auto* source = dyn_cast<Instruction>(value); source && loop_.contains(source) && !isa<PHINode>(source))
        builder_.SetInsertPoint(source->getNextNode());
      builder_.CreateAlignedStore(value, addressOf(row, offset), Align(1));
    }
    builder_.SetInsertPoint(branch);
    end_ = builder_.CreateAdd(row, builder_.getInt64(rowBytes_));
    row->addIncoming(builder_.getInt64(0), start);
    row->addIncoming(end_, latch);
    Value* goesOn =
        branch->getSuccessor(0) == exit ? builder_.CreateNot(branch->getCondition()) : branch->getCondition();
    Value* stays = needsStrips
                       ? builder_.CreateAnd(goesOn, builder_.CreateICmpNE(end_, builder_.getInt64(rows() * rowBytes_)))
                       : goesOn;
    BasicBlock* after = newBlock("sums");
    builder_.CreateCondBr(stays, loop_.getHeader(), after);
    branch->eraseFromParent();

    builder_.SetInsertPoint(after);
    for (; parts > 0; --parts) addUp(takePart(sums_, sums_.size() / parts), start);
    BasicBlock* last = builder_.GetInsertBlock();
    exit->replacePhiUsesWith(latch, last);
    if (needsStrips) {
      builder_.CreateCondBr(goesOn, start, exit);
      for (PHINode& phi : start->phis()) phi.replaceIncomingBlockWith(latch, last);
    } else {
      builder_.CreateBr(exit);
    }
  }

 private:
  static constexpr uint64_t kRowAlignment = 64;

  // A broadcast from memory costs no more than a load.
  static Value* bufferedForm(Instruction* factor) {
    Value* scalar = factor->getType()->isVectorTy() ? getSplatValue(factor) : nullptr;
    return scalar ? scalar : factor;
  }

  BasicBlock* newBlock(const Twine& name) { return BasicBlock::Create(function_.getContext(), name, &function_); }
  Value* addressOf(Value* row, uint64_t offset) {
    return builder_.CreatePtrAdd(builder_.CreatePtrAdd(buffer_, row), builder_.getInt64(offset));
  }

  // Adds the header of a loop over the strips. Its phis name the old latch until `run` has made the new one.
  BasicBlock* startStrips() {
    BasicBlock* before = loop_.getLoopPreheader();
    BasicBlock* strip = newBlock("strip");
    builder_.SetInsertPoint(strip);
    for (PHINode& phi : loop_.getHeader()->phis()) {
      phi.setIncomingValueForBlock(before, builder_.Insert(phi.clone()));
      phi.replaceIncomingBlockWith(before, strip);
    }
    builder_.CreateBr(loop_.getHeader());
    before->getTerminator()->replaceSuccessorWith(loop_.getHeader(), strip);
    return strip;
  }

  // Moves the sums to a loop of their own, at the end of the builder's block.
  void addUp(ArrayRef<Sum> part, BasicBlock* start) {
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* body = builder_.CreateBr(newBlock("sums.loop"))->getSuccessor(0);
    builder_.SetInsertPoint(body);
    PHINode* row = builder_.CreatePHI(builder_.getInt64Ty(), 2, "row");
    // The first step of every sum comes first, then the second of each, as steps at one position share their factors.
    std::multimap<size_t, Instruction*> steps;
    for (const Sum& sum : part) {
      sum.phi->moveBefore(*body, body->begin());
      sum.phi->replaceIncomingBlockWith(start, before);
      sum.phi->replaceIncomingBlockWith(loop_.getLoopLatch(), body);
      for (const auto [place, step] : enumerate(sum.steps)) steps.emplace(place, step);
    }
    DenseMap<Value*, Value*> loaded;
    for (Instruction* step : make_second_range(steps)) {
      for (Use& operand : step->operands()) {
        auto* factor = dyn_cast<Instruction>(operand);
        if (!factor || !loop_.contains(factor)) continue;
        Value*& copy = loaded[factor];
        if (!copy) copy = load(*factor, row);
        operand = copy;
      }
      step->moveBefore(*body, body->end());
    }
    Value* next = builder_.CreateAdd(row, builder_.getInt64(rowBytes_));
    row->addIncoming(builder_.getInt64(0), before);
    row->addIncoming(next, body);
    builder_.SetInsertPoint(
        builder_.CreateCondBr(builder_.CreateICmpNE(next, end_), body, newBlock("sums"))->getSuccessor(1));

    // Each result gets a phi of its own here, so that later passes can tell where it is complete.
    for (const Sum& sum : part) {
      PHINode* result = builder_.CreatePHI(sum.phi->getType(), 1);
      sum.steps.back()->replaceUsesOutsideBlock(result, body);
      result->addIncoming(sum.steps.back(), body);
    }
  }

  Value* load(Instruction& factor, Value* row) {
    Value* stored = bufferedForm(&factor);
    Value* value = builder_.CreateAlignedLoad(stored->getType(), addressOf(row, offsets_.lookup(stored)), Align(1));
    return stored == &factor ? value
                             : builder_.CreateVectorSplat(cast<VectorType>(factor.getType())->getElementCount(), value);
  }

  Loop& loop_;
  Function& function_;
  SmallVector<Sum, 0> sums_;
  IRBuilder<> builder_;
  MapVector<Value*, uint64_t> offsets_;  // in a row of the buffer, which holds one iteration's factors
  uint64_t rowBytes_ = 0;
  AllocaInst* buffer_ = nullptr;
  Value* end_ = nullptr;  // of the rows that are filled
};

bool hasBarrier(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& other) {
      return is_contained({Marker::Barrier, Marker::Yield}, markerOf(other));
    });
  });
}

unsigned valuesInRegisters(const VectorTarget& target) {
  return target.registers / divideCeil(target.width, target.registerWords);
}

unsigned leastSums(const VectorTarget& target, bool isEager) { return isEager ? 2 : valuesInRegisters(target); }

AllocaInst* createBuffer(Function& function) {
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  AllocaInst* buffer = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), kBufferBytes));
  buffer->setAlignment(Align(64));
  markTemporary(*buffer);
  return buffer;
}

}  // namespace

bool maySplitSums(const Function& function, const VectorTarget& target, bool isEager) {
  return any_of(function,
                [&](const BasicBlock& block) { return hasNItemsOrMore(block.phis(), leastSums(target, isEager)); });
}

SmallVector<SplitLoop> splitSums(Function& function, FunctionAnalysisManager& analyses, const VectorTarget& target,
                                 bool isEager) {
  const unsigned registers = valuesInRegisters(target);
  const size_t least = leastSums(target, isEager);
  SmallVector<BasicBlock*> headers;
  // Inner loops first, as they run most often.
  const auto outerFirst = analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder();
  for (const Loop* loop : reverse(outerFirst))
    if (hasNItemsOrMore(loop->getHeader()->phis(), least)) headers.push_back(loop->getHeader());

  SmallVector<SplitLoop> done;
  SmallVector<const BasicBlock*> splitHeaders;
  AllocaInst* buffer = nullptr;
  for (BasicBlock* header : headers) {
    auto& loops = analyses.getResult<LoopAnalysis>(function);
    auto& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    Loop* loop = loops.getLoopFor(header);
    if (!loop || loop->getHeader() != header || hasBarrier(*loop)) continue;
    // All loops share the buffer, so an inner one would overwrite what this one has put there.
    if (any_of(splitHeaders, [&](const BasicBlock* other) { return loop->contains(other); })) continue;
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
    if (!loop->isLoopSimplifyForm() || loop->getExitingBlock() != loop->getLoopLatch() ||
        !isa<BranchInst>(loop->getLoopLatch()->getTerminator()))
      continue;
    SmallVector<Sum, 0> sums = findSums(*loop, dominators);
    const unsigned count = sums.size();
    if (count < least || count > kMaxSums) continue;
    Splitter splitter(*loop, std::move(sums));
    if (splitter.rows() < kLeastBufferedIterations || (!isEager && !splitter.pays())) continue;
    const unsigned parts =
        std::max(2U, divideCeil(count, std::max(registers, 2 * kRegistersForFactors) - kRegistersForFactors));
    if (!buffer) buffer = createBuffer(function);
    splitter.run(*buffer, parts,
                 analyses.getResult<ScalarEvolutionAnalysis>(function).getSmallConstantMaxTripCount(loop));
    analyses.clear();
    splitHeaders.push_back(header);
    done.push_back({count, parts});
  }
  return done;
}

}  // namespace weft::compiler
