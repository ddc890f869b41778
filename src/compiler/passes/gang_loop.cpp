#include "compiler/passes/gang_loop.hpp"

namespace weft::compiler {

using namespace llvm;

namespace {

BasicBlock* appendBlock(IRBuilderBase& builder, const Twine& name) {
  return BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

}  // namespace

GangLoop::GangLoop(IRBuilderBase& builder, const VariantKey& key, unsigned width, const Extents& extents)
    : index_(builder.getInt64(0)) {
  const auto open = [&](unsigned dimension, unsigned step) {
    positions_[dimension] = builder.getInt32(0);
    if (auto* fixed = dyn_cast<ConstantInt>(extents[dimension]); fixed && fixed->getZExtValue() <= step) return;
    BasicBlock* before = builder.GetInsertBlock();
    BasicBlock* header = appendBlock(builder, "gangs");
    builder.CreateBr(header);
    builder.SetInsertPoint(header);
    const Level level{builder.CreatePHI(builder.getInt32Ty(), 2, "position"),
                      builder.CreatePHI(builder.getInt64Ty(), 2, "gang"), extents[dimension], step};
    level.position->addIncoming(builder.getInt32(0), before);
    level.index->addIncoming(index_, before);
    positions_[dimension] = level.position;
    index_ = level.index;
    levels_.push_back(level);
  };
  const std::array<uint8_t, 3> order = key.lanes.walkingOrder();
  for (const unsigned dimension : reverse(order))
    open(dimension, dimension == key.lanes.dimension && !key.lanes.acrossGroups ? width : 1);
}

void GangLoop::close(IRBuilderBase& builder) {
  Value* nextIndex = builder.CreateNUWAdd(index_, builder.getInt64(1));
  for (const Level& level : reverse(levels_)) {
    Value* next = builder.CreateAdd(level.position, builder.getInt32(level.step), "", true, true);
    level.position->addIncoming(next, builder.GetInsertBlock());
    level.index->addIncoming(nextIndex, builder.GetInsertBlock());
    BasicBlock* after = appendBlock(builder, "gangs.done");
    builder.CreateCondBr(builder.CreateICmpULT(next, level.extent), level.position->getParent(), after);
    builder.SetInsertPoint(after);
  }
}

}  // namespace weft::compiler
