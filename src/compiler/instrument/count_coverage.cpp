#include "compiler/instrument/count_coverage.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <map>

#include "compiler/instrument/frame_table.hpp"
#include "compiler/passes/gang_calls.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

bool hasLine(const Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

// Clang also places the jumps that close a block or lead past an `else`. Those are no statements.
bool isStatement(const Instruction& instruction) {
  const auto* jump = dyn_cast<BranchInst>(&instruction);
  if (jump && jump->isUnconditional()) return jump->getParent()->size() == 1;
  return !isa<PHINode, ReturnInst>(instruction);
}

class Counters {
 public:
  explicit Counters(Module& module) : frames_(module, table_.frames) {}

  void addTo(Function& function) {
    ordinals_.clear();
    for (BasicBlock* block : SmallVector<BasicBlock*>(make_pointer_range(function))) {
      countLines(*block);
      Instruction& end = *block->getTerminator();
      if (end.getNumSuccessors() > 1 && hasLine(end)) countWays(end);
    }
  }

  CoverageTable take() { return std::move(table_); }

 private:
  uint32_t countBefore(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    createGangCall(builder, kCountSymbol, table_.counters, builder.getInt64(0), {});
    return table_.counters++;
  }

  void countLines(BasicBlock& block) {
    SmallVector<const DILocation*> places;
    for (const Instruction& instruction : block) {
      const DILocation* place = instruction.getDebugLoc().get();
      if (hasLine(instruction) && isStatement(instruction) &&
          (places.empty() || places.back()->getLine() != place->getLine() ||
           places.back()->getFile() != place->getFile()))
        places.push_back(place);
    }
    if (places.empty()) return;
    const uint32_t counter = countBefore(*block.getFirstNonPHIOrDbgOrAlloca());
    for (const DILocation* place : places) table_.lines.push_back({frames_.of(place), counter});
  }

  void countWays(Instruction& branch) {
    const DILocation* place = branch.getDebugLoc().get();
    table_.branches.push_back({frames_.of(place), ordinals_[{place->getLine(), place->getColumn()}]++, table_.counters,
                               branch.getNumSuccessors()});
    BasicBlock* from = branch.getParent();
    for (unsigned way = 0; way < branch.getNumSuccessors(); ++way) {
      BasicBlock* to = branch.getSuccessor(way);
      BasicBlock* between = BasicBlock::Create(from->getContext(), "", from->getParent(), to);
      BranchInst* jump = BranchInst::Create(to, between);
      jump->copyMetadata(branch, {LLVMContext::MD_dbg});
      // The mark of a loop statement belongs on its back edge, which is the first way out of a `do`.
      if (way == 0) jump->copyMetadata(branch, {LLVMContext::MD_loop});
      branch.setSuccessor(way, between);
      for (PHINode& phi : to->phis()) phi.setIncomingBlock(phi.getBasicBlockIndex(from), between);
      countBefore(*jump);
    }
    branch.setMetadata(LLVMContext::MD_loop, nullptr);
  }

  CoverageTable table_;
  FrameTable frames_;
  std::map<std::pair<unsigned, unsigned>, uint32_t> ordinals_;  // by line and column
};

}  // namespace

CoverageTable countCoverage(Module& module) {
  Counters counters(module);
  // What Clang calls a kernel only calls the function that has its body.
  for (Function* function : SmallVector<Function*>(make_pointer_range(module)))
    if (!function->isDeclaration() && function->getCallingConv() != CallingConv::SPIR_KERNEL) counters.addTo(*function);
  return counters.take();
}

}  // namespace weft::compiler
