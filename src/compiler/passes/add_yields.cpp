#include "compiler/passes/add_yields.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Enough that a loop which only looks like a wait seldom pays for a switch of work-items.
constexpr unsigned kIterationsPerYield = 16;

}  // namespace

void addYields(Function& entry, ArrayRef<BasicBlock*> headers) {
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  Value* counter = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), counter);
  for (BasicBlock* header : headers) {
    builder.SetInsertPoint(header->getFirstNonPHIIt());
    Value* count = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
    builder.CreateStore(count, counter);
    Value* isDue = builder.CreateIsNull(builder.CreateURem(count, builder.getInt32(kIterationsPerYield)));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isDue, builder.GetInsertPoint(), /*Unreachable=*/false));
    createMarker(builder, Marker::Yield);
  }
}

}  // namespace weft::compiler
