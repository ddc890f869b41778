#include "compiler/vectorizer/linearize.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>

#include "compiler/analysis/markers.hpp"
#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using Kind = FlowGraph::Kind;

// Testing for an empty mask costs about as much as running this many vector operations.
constexpr unsigned kMaxUnguardedInstructions = 7;

// A block this much less likely than its sibling for one lane is rare for a whole gang too.
constexpr uint64_t kRareOdds = 1000;

// Masks and phis become stack variables while the edges move, and are promoted to registers at the end.
class Linearizer {
 public:
  Linearizer(Function& function, const VectorTarget& target)
      : function_(function),
        graph_(function),
        shapes_(function, target, graph_),
        divergence_(shapes_.divergence()),
        builder_(function.getContext()),
        nodes_(graph_.size()) {}

  void run() {
    nodes_.front().mask = builder_.getTrue();
    for (CallInst* marker : findMarkers(function_, Marker::Mask)) nodes_.front().mask = marker->getArgOperand(0);
    for (unsigned node = 0; node < graph_.size(); ++node) prepare(node);
    for (unsigned node = 0; node < graph_.size(); ++node) emit(node);
    for (const auto& [phi, variable] : phiVariables_) {
      phi->replaceAllUsesWith(variable.value);
      phi->dropAllReferences();
    }
    for (const auto& [phi, variable] : phiVariables_) phi->eraseFromParent();
    DominatorTree dominators(function_);
    PromoteMemToReg(variables_, dominators);
    removeUnreachableBlocks(function_);
  }

 private:
  struct NodeState {
    BasicBlock* entry = nullptr;  // finds the node's mask, and may skip it
    AllocaInst* arrivals = nullptr;
    AllocaInst* loopMask = nullptr;
    Value* mask = nullptr;
    bool mayBeEmpty = false;
    bool isRare = false;
    std::set<unsigned> waiting;  // the later nodes where other lanes may be waiting while this one runs
    SmallVector<std::pair<AllocaInst*, Constant*>, 0> resets;  // of its children's variables
  };
  struct PhiVariable {
    AllocaInst* slot = nullptr;
    Value* value = nullptr;
  };

  BasicBlock* newBlock(const Twine& name) { return BasicBlock::Create(function_.getContext(), name, &function_); }
  AllocaInst* newVariable(Type* type) {
    BasicBlock& entry = function_.getEntryBlock();
    return variables_.emplace_back(IRBuilder<>(&entry, entry.begin()).CreateAlloca(type));
  }
  Value* load(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }
  Value* any(Value* mask) { return createMarker(builder_, Marker::Any, mask); }
  bool isDivergent(const Loop* loop) const { return divergence_.splits[graph_.leaveOf(loop)]; }
  bool isHeader(unsigned node) const {
    return graph_[node].loop && graph_[node].loop->getHeader() == graph_[node].block;
  }

  static bool isRare(const BasicBlock& block) {
    const BasicBlock* source = block.getSinglePredecessor();
    uint64_t weights[2];
    if (!source || !extractBranchWeights(*source->getTerminator(), weights[0], weights[1])) return false;
    const bool side = source->getTerminator()->getSuccessor(1) == &block;
    return weights[side] * kRareOdds < weights[!side];
  }

  void prepare(unsigned node) {
    const FlowGraph::Node& flow = graph_[node];
    NodeState& state = nodes_[node];
    const bool isBypassed = flow.kind == Kind::Leave && !isDivergent(flow.loop);
    if (node == 0 || isBypassed) return;
    state.entry = newBlock(flow.block ? flow.block->getName() + ".enter" : Twine("flow"));
    if (divergence_.narrows[node] && flow.kind != Kind::Leave) {
      state.arrivals = newVariable(builder_.getInt1Ty());
      nodes_[flow.parent].resets.emplace_back(state.arrivals, builder_.getFalse());
    }
    if (!flow.block) return;
    state.isRare = isRare(*flow.block);
    if (isHeader(node) && isDivergent(flow.loop)) state.loopMask = newVariable(builder_.getInt1Ty());
    for (PHINode& phi : flow.block->phis()) {
      AllocaInst* slot = phiVariables_[&phi].slot = newVariable(phi.getType());
      nodes_[flow.parent].resets.emplace_back(slot, PoisonValue::get(phi.getType()));
    }
  }

  void emit(unsigned node) {
    const FlowGraph::Node& flow = graph_[node];
    NodeState& state = nodes_[node];
    if (state.entry) builder_.SetInsertPoint(state.entry);
    if (flow.kind == Kind::Block) {
      if (node != 0) emitEntry(node);
      emitTerminator(node);
    } else if (flow.kind == Kind::Continue) {
      emitContinue(node);
    } else if (flow.kind == Kind::Leave && state.entry) {
      SmallVector<unsigned> targets;
      for (const BasicBlock* exit : flow.exits) targets.push_back(targetOf(flow.loop->getParentLoop(), exit));
      builder_.CreateBr(proceed(node, targets));
    } else if (flow.kind == Kind::End) {
      builder_.CreateRetVoid();
    }
  }

  void emitEntry(unsigned node) {
    const FlowGraph::Node& flow = graph_[node];
    NodeState& state = nodes_[node];
    for (PHINode& phi : flow.block->phis()) phiVariables_[&phi].value = load(phiVariables_[&phi].slot);
    AllocaInst* ownMask = state.loopMask ? state.loopMask : state.arrivals;
    state.mask = ownMask ? load(ownMask) : nodes_[flow.parent].mask;
    state.mayBeEmpty = !state.waiting.empty() && (state.arrivals || nodes_[flow.parent].mayBeEmpty);
    if (state.mayBeEmpty && state.arrivals && needsGuard(node)) {
      // The weights keep a rare block's code, and its register spills, off the common path.
      builder_.CreateCondBr(any(state.mask), flow.block, proceed(node, {}),
                            state.isRare ? MDBuilder(function_.getContext()).createUnlikelyBranchWeights() : nullptr);
      state.mayBeEmpty = false;
    } else {
      builder_.CreateBr(flow.block);
    }
    builder_.SetInsertPoint(flow.block->getFirstNonPHIIt());
    if (!isa<Constant>(state.mask)) createMarker(builder_, Marker::Mask, state.mask);
  }

  void emitContinue(unsigned node) {
    const NodeState& header = nodes_[graph_[node].parent];
    if (!header.loopMask) {
      builder_.CreateBr(header.entry);
      return;
    }
    Value* mask = load(nodes_[node].arrivals);
    builder_.CreateStore(mask, header.loopMask);
    builder_.CreateCondBr(any(mask), header.entry, proceed(node, {}));
  }

  void emitTerminator(unsigned node) {
    const FlowGraph::Node& flow = graph_[node];
    Value* mask = nodes_[node].mask;
    const SmallVector<BasicBlock*, 2> targets(successors(flow.block));
    auto* branch = dyn_cast<BranchInst>(flow.block->getTerminator());
    Value* condition = targets.size() == 2 && targets[0] != targets[1] ? branch->getCondition() : nullptr;
    MDNode* weights = flow.block->getTerminator()->getMetadata(LLVMContext::MD_prof);
    flow.block->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(flow.block);
    for (const auto& [variable, initial] : nodes_[node].resets) builder_.CreateStore(initial, variable);

    if (targets.empty()) {
      builder_.CreateBr(proceed(node, graph_.endNode()));
    } else if (!condition) {
      builder_.CreateBr(proceed(node, takeEdge(node, targets[0], mask)));
    } else if (!shapes_.isUniform(condition)) {
      // A select, not an `and`: the condition may be poison in a lane that is not active.
      const unsigned taken = takeEdge(node, targets[0], builder_.CreateLogicalAnd(mask, condition));
      const unsigned other = takeEdge(node, targets[1], builder_.CreateLogicalAnd(mask, builder_.CreateNot(condition)));
      builder_.CreateBr(proceed(node, {taken, other}));
    } else {
      const BranchInst* kept = builder_.CreateCondBr(condition, newBlock("edge"), newBlock("edge"), weights);
      for (const unsigned side : {0, 1}) {
        builder_.SetInsertPoint(kept->getSuccessor(side));
        builder_.CreateBr(proceed(node, takeEdge(node, targets[side], mask)));
      }
    }
  }

  // The node that an edge leads to. Only a divergent loop gathers its lanes at its Leave node.
  unsigned targetOf(const Loop* loop, const BasicBlock* target) const {
    while (loop && !loop->contains(target) && !isDivergent(loop)) loop = loop->getParentLoop();
    return graph_.nextOnWayTo(loop, target);
  }

  // Hands the lanes of `mask`, and their values, to the block at the end of an edge.
  unsigned takeEdge(unsigned from, BasicBlock* target, Value* mask) {
    const unsigned next = targetOf(graph_[from].loop, target);
    const unsigned to = graph_[next].kind == Kind::Leave ? arrivalBeyond(graph_[from].loop, target) : next;
    if (AllocaInst* arrivals = nodes_[to].arrivals)
      builder_.CreateStore(builder_.CreateOr(load(arrivals), mask), arrivals);
    if (AllocaInst* loopMask = nodes_[to].loopMask) builder_.CreateStore(mask, loopMask);

    Value* keepsOthers = divergence_.joins[to] ? mask : nullptr;
    if (!keepsOthers && nodes_[from].mayBeEmpty && !isHeader(graph_.nodeOf(target)) && !target->phis().empty())
      keepsOthers = any(nodes_[from].mask);
    for (PHINode& phi : target->phis()) {
      AllocaInst* slot = phiVariables_[&phi].slot;
      Value* value = phi.getIncomingValueForBlock(graph_[from].block);
      builder_.CreateStore(keepsOthers ? builder_.CreateSelect(keepsOthers, value, load(slot)) : value, slot);
    }
    return next;
  }

  unsigned arrivalBeyond(const Loop* loop, const BasicBlock* target) const {
    while (loop && !loop->contains(target)) loop = loop->getParentLoop();
    return graph_.nextOnWayTo(loop, target);
  }

  // The gang goes on to the earliest node that has lanes, and the others wait.
  BasicBlock* proceed(unsigned from, ArrayRef<unsigned> targets) {
    std::set<unsigned> pending = nodes_[from].waiting;
    if (nodes_[from].loopMask) pending.insert(graph_.leaveOf(graph_[from].loop));
    pending.insert(targets.begin(), targets.end());
    NodeState& next = nodes_[*pending.begin()];
    next.waiting.insert(std::next(pending.begin()), pending.end());
    return next.entry;
  }

  // Skipping a node skips all that it dominates.
  bool needsGuard(unsigned node) const {
    unsigned cost = 0;
    for (unsigned inner = node; inner < graph_[node].subtreeEnd; ++inner) {
      if (graph_[inner].kind != Kind::Block) return true;
      for (const Instruction& instruction : *graph_[inner].block) {
        if (isa<PHINode>(instruction)) continue;
        if (instruction.isTerminator()) {
          if (instruction.getNumSuccessors() > 1 && shapes_.isUniform(&instruction)) return true;
        } else if (instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction) ||
                   ++cost > kMaxUnguardedInstructions) {
          return true;
        }
      }
    }
    return false;
  }

  Function& function_;
  const FlowGraph graph_;
  const ShapeAnalysis shapes_;
  const Divergence& divergence_;
  IRBuilder<> builder_;
  std::vector<NodeState> nodes_;
  MapVector<PHINode*, PhiVariable> phiVariables_;
  SmallVector<AllocaInst*> variables_;
};

}  // namespace

void linearize(Function& function, const VectorTarget& target) { Linearizer(function, target).run(); }

}  // namespace weft::compiler
