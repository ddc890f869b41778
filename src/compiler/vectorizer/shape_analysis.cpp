#include "compiler/vectorizer/shape_analysis.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include <map>

namespace weft::compiler {

using namespace llvm;

// Optimistic: everything starts unknown and only ever loses precision, so a loop's counter can stay uniform.
ShapeAnalysis::ShapeAnalysis(Function& function, const VectorTarget& target, const FlowGraph* graph, Given given)
    : target_(target), graph_(graph), given_(std::move(given)) {
  if (graph) divergence_ = {BitVector(graph->size()), BitVector(graph->size()), BitVector(graph->size())};
  shapes_.reserve(function.getInstructionCount());
  for (const Instruction& instruction : instructions(function)) shapes_[&instruction] = {};
  for (const BasicBlock* block : ReversePostOrderTraversal(&function))
    for (const Instruction& instruction : *block) update(instruction);
  while (!stale_.empty())
    for (const Instruction* instruction : stale_.takeVector()) update(*instruction);
}

ShapeAnalysis ShapeAnalysis::ofLinearized(Function& function, const VectorTarget& target) {
  ShapeAnalysis shapes(function, target, nullptr);
  if (!all_of(function, [&](const BasicBlock& block) { return shapes.isUniform(block.getTerminator()); }))
    reportFatalInternalError("a divergent branch is left after linearization");
  return shapes;
}

Shape ShapeAnalysis::shapeOf(const Value* value) const {
  if (const auto* constant = dyn_cast<ConstantInt>(value))
    return Shape::uniform(constant->isZero() ? Shape::kAllBits : constant->getValue().countr_zero());
  const auto known = shapes_.find(value);
  return known == shapes_.end() ? Shape::uniform() : known->second;
}

void ShapeAnalysis::update(const Instruction& instruction) {
  const auto operandShape = [&](const Value* value) { return shapeOf(value); };
  const auto* phi = dyn_cast<PHINode>(&instruction);
  const Shape old = shapeOf(&instruction);
  const Shape found = phi ? shapeOfPhi(*phi) : shapeOfResult(instruction, target_, operandShape);
  const Shape shape = old.meet(given_.lookup_or(&instruction, found));
  if (shape == old) return;
  shapes_[&instruction] = shape;
  // Users that are still unknown lie ahead in the first sweep, or wait for this very value.
  for (const User* user : instruction.users())
    if (shapeOf(user).kind != Shape::Kind::Unknown) stale_.insert(cast<Instruction>(user));
  if (graph_ && instruction.isTerminator() && !shape.isUniform()) spreadSplit(graph_->nodeOf(instruction.getParent()));
}

Shape ShapeAnalysis::shapeOfPhi(const PHINode& phi) const {
  if (graph_ && divergence_.joins[graph_->nodeOf(phi.getParent())]) return Shape::varying();
  Shape shape;
  for (const Value* incoming : phi.incoming_values())
    if (!isa<UndefValue>(incoming)) shape = shape.meet(shapeOf(incoming));
  return shape.kind == Shape::Kind::Unknown ? Shape::uniform(Shape::kAllBits) : shape;
}

// Follows the lanes from a split until only one node has any left to run. Each group of lanes is named after the node
// where it last parted from or met another.
void ShapeAnalysis::spreadSplit(unsigned source) {
  if (divergence_.splits[source]) return;
  divergence_.splits.set(source);
  const FlowGraph& graph = *graph_;
  const bool isLeave = graph[source].kind == FlowGraph::Kind::Leave;
  const Loop* loop = isLeave ? graph[source].loop->getParentLoop() : graph[source].loop;
  bool leavesLoop = false;

  std::map<unsigned, unsigned> groupAt;
  const auto arrive = [&](unsigned node, unsigned group) {
    leavesLoop |= loop && node == graph.leaveOf(loop);
    const auto [entry, isFirst] = groupAt.try_emplace(node, group);
    if (isFirst || entry->second == group) return;
    entry->second = node;
    markJoin(node);
  };
  if (graph[source].successors.size() < 2) return;
  for (const unsigned successor : graph[source].successors) arrive(successor, successor);
  while (groupAt.size() > 1) {
    const auto [node, group] = *groupAt.begin();
    groupAt.erase(groupAt.begin());
    if (graph[node].parent <= source) divergence_.narrows.set(node);
    for (const unsigned successor : graph[node].successors) arrive(successor, group);
  }
  if (leavesLoop) spreadLoopExits(*loop);
}

void ShapeAnalysis::spreadLoopExits(const Loop& loop) {
  if (divergence_.splits[graph_->leaveOf(&loop)]) return;
  for (const BasicBlock* exit : (*graph_)[graph_->leaveOf(&loop)].exits) markJoin(graph_->nodeOf(exit));
  divergence_.narrows.set(graph_->continueOf(&loop));
  spreadSplit(graph_->leaveOf(&loop));
}

void ShapeAnalysis::markJoin(unsigned node) {
  const BasicBlock* block = (*graph_)[node].block;
  if (!block || divergence_.joins[node]) return;
  divergence_.joins.set(node);
  for (const PHINode& phi : block->phis()) stale_.insert(&phi);
}

}  // namespace weft::compiler
