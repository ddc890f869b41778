#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace weft::compiler {

// A function's control flow without its cycles, in the order in which a gang walks it. Every edge leads forwards, and
// the nodes that one dominates follow it without a gap. A loop's back edge leads to its Continue node, and every way
// out passes through its Leave node. The function must be reducible, with loops in simplified form.
class FlowGraph {
 public:
  enum class Kind : uint8_t { Block, Continue, Leave, End };

  struct Node {
    Kind kind = Kind::Block;
    llvm::BasicBlock* block = nullptr;
    llvm::Loop* loop = nullptr;  // the innermost one around the node
    // The nearest dominator that is not inside a loop which the node is outside of.
    unsigned parent = 0;
    unsigned subtreeEnd = 0;
    llvm::SmallVector<unsigned, 2> successors;
    llvm::SmallVector<llvm::BasicBlock*, 0> exits;  // of a Leave node's loop
  };

  explicit FlowGraph(llvm::Function& function);

  unsigned size() const { return nodes_.size(); }
  unsigned endNode() const { return size() - 1; }
  const Node& operator[](unsigned index) const { return nodes_[index]; }
  unsigned nodeOf(const llvm::BasicBlock* block) const { return nodeOfBlock_.lookup(block); }
  unsigned continueOf(const llvm::Loop* loop) const { return leaveOf(loop) - 1; }
  unsigned leaveOf(const llvm::Loop* loop) const { return leaveOfLoop_.lookup(loop); }

  // Where an edge from within `loop` (or none) to `target` leads first.
  unsigned nextOnWayTo(const llvm::Loop* loop, const llvm::BasicBlock* target) const;

 private:
  void order(llvm::Function& function);
  void connect();

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> nodeOfBlock_;
  llvm::DenseMap<const llvm::Loop*, unsigned> leaveOfLoop_;
};

}  // namespace weft::compiler
