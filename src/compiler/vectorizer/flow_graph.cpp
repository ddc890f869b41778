#include "compiler/vectorizer/flow_graph.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {

using namespace llvm;

FlowGraph::FlowGraph(Function& function) : dominators_(function), loops_(dominators_) {
  order(function);
  connect();
}

void FlowGraph::order(Function& function) {
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> children;
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    if (block->isEntryBlock()) continue;
    BasicBlock* parent = dominators_.getNode(block)->getIDom()->getBlock();
    for (Loop* loop = loops_.getLoopFor(parent); loop && !loop->contains(block); loop = loop->getParentLoop())
      parent = loop->getLoopPreheader();
    children[parent].push_back(block);
  }

  struct Visit {
    unsigned node;
    ArrayRef<BasicBlock*> remaining;
  };
  SmallVector<Visit> path;
  const auto enter = [&](BasicBlock* block, unsigned parent) {
    const auto own = children.find(block);
    path.push_back({size(), own == children.end() ? ArrayRef<BasicBlock*>() : own->second});
    nodeOfBlock_[block] = size();
    nodes_.push_back({Kind::Block, block, loops_.getLoopFor(block), parent});
  };
  enter(&function.getEntryBlock(), 0);
  while (!path.empty()) {
    const unsigned node = path.back().node;
    if (!path.back().remaining.empty()) {
      enter(path.back().remaining.consume_front(), node);
      continue;
    }
    if (Loop* loop = nodes_[node].loop; loop && loop->getHeader() == nodes_[node].block) {
      nodes_.push_back({Kind::Continue, nullptr, loop, node, size() + 1});
      leaveOfLoop_[loop] = size();
      nodes_.push_back({Kind::Leave, nullptr, loop, node, size() + 1});
    }
    nodes_[node].subtreeEnd = size();
    path.pop_back();
  }
  nodes_.push_back({Kind::End});
}

void FlowGraph::connect() {
  for (Node& node : nodes_) {
    const auto add = [&](unsigned successor) {
      if (!is_contained(node.successors, successor)) node.successors.push_back(successor);
    };
    if (node.kind == Kind::Block) {
      for (const BasicBlock* target : successors(node.block)) add(nextOnWayTo(node.loop, target));
    } else if (node.kind == Kind::Continue) {
      add(leaveOf(node.loop));
    } else if (node.kind == Kind::Leave) {
      node.loop->getUniqueExitBlocks(node.exits);
      for (const BasicBlock* target : node.exits) add(nextOnWayTo(node.loop->getParentLoop(), target));
    }
    if (node.successors.empty() && node.kind != Kind::End) add(endNode());
  }
}

unsigned FlowGraph::nextOnWayTo(const Loop* loop, const BasicBlock* target) const {
  if (loop && loop->getHeader() == target) return continueOf(loop);
  if (loop && !loop->contains(target)) return leaveOf(loop);
  return nodeOf(target);
}

}  // namespace weft::compiler
