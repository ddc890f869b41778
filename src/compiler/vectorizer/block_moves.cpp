#include "compiler/vectorizer/block_moves.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kChunkBytes = 16;
constexpr uint64_t kMaxUnrolledBytes = 128;
constexpr unsigned kWordBytes = 4;

// Moves `bytes` at `offset`, as one load and one store of words that the pointers' alignment allows.
void moveChunk(IRBuilderBase& builder, MemIntrinsic& call, Value* offset, uint64_t bytes) {
  auto* copy = dyn_cast<MemCpyInst>(&call);
  Align alignment = call.getDestAlign().valueOrOne();
  if (copy) alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  alignment = commonAlignment(alignment, bytes);
  const uint64_t wordBytes = std::min<uint64_t>(bytes, kWordBytes);
  Type* word = builder.getIntNTy(wordBytes * 8);
  Type* type = bytes == wordBytes ? word : FixedVectorType::get(word, bytes / wordBytes);
  Value* value = copy
                     ? builder.CreateAlignedLoad(type, builder.CreatePtrAdd(copy->getSource(), offset), alignment)
                     : builder.CreateBitCast(builder.CreateVectorSplat(bytes, cast<MemSetInst>(call).getValue()), type);
  builder.CreateAlignedStore(value, builder.CreatePtrAdd(call.getDest(), offset), alignment);
}

void expand(MemIntrinsic& call) {
  IRBuilder<> builder(&call);
  const uint64_t length = cast<ConstantInt>(call.getLength())->getZExtValue();
  uint64_t done = 0;
  if (length > kMaxUnrolledBytes) {
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(length / kChunkBytes), call.getIterator());
    builder.SetInsertPoint(body);
    moveChunk(builder, call, builder.CreateMul(index, builder.getInt64(kChunkBytes)), kChunkBytes);
    builder.SetInsertPoint(&call);
    done = alignDown(length, kChunkBytes);
  }
  while (done < length) {
    const uint64_t bytes = std::min(kChunkBytes, bit_floor(length - done));
    moveChunk(builder, call, builder.getInt64(done), bytes);
    done += bytes;
  }
  call.eraseFromParent();
}

}  // namespace

bool isExpandable(const User& user) {
  const auto* call = dyn_cast<MemIntrinsic>(&user);
  if (!call || !isa<ConstantInt>(call->getLength())) return false;
  return isa<MemCpyInst, MemSetInst>(call);
}

void expandBlockMoves(Function& function) {
  SmallVector<MemIntrinsic*> moves;
  for (Instruction& instruction : instructions(function))
    if (isExpandable(instruction)) moves.push_back(cast<MemIntrinsic>(&instruction));
  for (MemIntrinsic* move : moves) expand(*move);
}

}  // namespace weft::compiler
