#include "compiler/vectorizer/widen_collectives.hpp"

#include <llvm/IR/Module.h>

#include "compiler/analysis/collectives.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/target/target.hpp"
#include "compiler/vectorizer/combine_lanes.hpp"
#include "compiler/vectorizer/regroup.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Each register of the result takes a permute of each register of the words.
Value* permute(WideBuilder& builder, Value* words, Value* lanes, unsigned registerLanes) {
  const unsigned count = builder.width() / registerLanes;
  const Leaves sources = cutIntoPieces(builder, words, count);
  Leaves results;
  for (Value* picks : cutIntoPieces(builder, lanes, count)) {
    Value* result = permuteWords(builder, sources.front(), picks);
    for (unsigned source = 1; source < count; ++source) {
      Value* isBeyond =
          builder.CreateICmpSGE(picks, ConstantInt::get(picks->getType(), uint64_t{source} * registerLanes));
      result = builder.CreateSelect(isBeyond, permuteWords(builder, sources[source], picks), result);
    }
    results.push_back(result);
  }
  return joinPieces(builder, results);
}

Value* pickThroughMemory(WideBuilder& builder, Value* words, Value* lanes) {
  const LaneArray array = builder.toMemory(words);
  const LaneArray picks = builder.toMemory(lanes);
  Value* result = PoisonValue::get(words->getType());
  for (unsigned lane = 0; lane < builder.width(); ++lane)
    result = builder.CreateInsertElement(
        result, builder.loadLane(array, builder.loadLane(picks, builder.getInt32(lane))), lane);
  return result;
}

// Words that came from unchanging memory are read there again, which takes no permute and frees their register.
Value* broadcast(WideBuilder& builder, Value* words, Value* lane) {
  const auto* cast = dyn_cast<BitCastInst>(words);
  if (cast && cast->getSrcTy()->getScalarType()->isFloatTy()) words = cast->getOperand(0);
  const auto* load = dyn_cast<LoadInst>(words);
  const bool isInMemory = load && load->hasMetadata(LLVMContext::MD_invariant_load);
  Value* word = isa<Constant>(lane) && !isInMemory ? builder.CreateExtractElement(words, lane)
                                                   : builder.loadLane(builder.toMemory(words), lane);
  return builder.CreateBitCast(isInMemory ? word : builder.CreateFreeze(word), builder.getInt32Ty());
}

Value* shuffle(WideBuilder& builder, CallInst& call) {
  Value* word = call.getArgOperand(0);
  Value* lane = call.getArgOperand(1);
  if (builder.isUniform(word)) return word;
  const uint64_t last = builder.width() - 1;
  if (builder.isUniform(lane)) return broadcast(builder, builder.vectorOf(word), builder.CreateAnd(lane, last));
  // A lane that is not active may hold poison, in either operand.
  Value* words = builder.CreateFreeze(builder.vectorOf(word));
  Value* lanes = builder.CreateAnd(builder.CreateFreeze(builder.vectorOf(lane)), last);
  const VectorTarget& target = builder.target();
  return target.mostPermutedWords == 0
             ? pickThroughMemory(builder, words, lanes)
             : permute(builder, words, lanes, std::min(builder.width(), target.mostPermutedWords));
}

}  // namespace

void bindSubGroupsToGangs(Function& entry) {
  Module& module = *entry.getParent();
  if (Function* lane = module.getFunction(kSubGroupLaneSymbol))
    for (User* user : make_early_inc_range(lane->users())) {
      IRBuilder<> builder(cast<Instruction>(user));
      user->replaceAllUsesWith(createMarker(builder, Marker::Lane));
      cast<Instruction>(user)->eraseFromParent();
    }
  for (Function& function : module) {
    if (!isCollective(function)) continue;
    function.setWillReturn();
    if (collectiveOf(function) != Collective::Meet) function.setOnlyAccessesInaccessibleMemory();
  }
}

Value* widenCollective(WideBuilder& builder, CallInst& call) {
  Value* active = builder.mask() ? builder.vectorOf(builder.mask()) : nullptr;
  switch (collectiveOf(call)) {
    case Collective::Shuffle: return shuffle(builder, call);
    case Collective::Ballot: {
      Value* votes = builder.vectorOf(call.getArgOperand(0));
      return builder.laneBits(builder.CreateFreeze(active ? builder.CreateLogicalAnd(active, votes) : votes));
    }
    case Collective::Reduce:
    case Collective::Scan: {
      Value* last = call.getArgOperand(2);
      Value* lanes = combineLanes(builder, call, builder.vectorOf(call.getArgOperand(0)),
                                  builder.isUniform(last) ? last : builder.vectorOf(last), active);
      return builder.isUniform(&call) ? builder.CreateExtractElement(lanes, uint64_t{0}) : lanes;
    }
    default: return nullptr;
  }
}

}  // namespace weft::compiler
