#include "compiler/instrument/watch_ordering.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/ordering.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

void watchAtomic(CheckEmitter& emitter, CallInst& call, const Ordering& ordering, uint32_t site) {
  IRBuilder<> builder(&call);
  Value* address = builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty());
  const bool writes = !builtinName(call).starts_with("atomic_load");
  emitter.call(builder, kCheckBeginAtomic, builder.getVoidTy(), site,
               {address, ordering.order, ordering.scope, builder.getInt32(writes)});
  // A work-item that ignores the result cannot know whose release it has met, unless an earlier read has told it.
  if (call.getType()->isVoidTy() || (call.use_empty() && !builtinName(call).ends_with("_explicit"))) return;
  builder.SetInsertPoint(call.getNextNode());
  emitter.call(builder, kCheckEndAtomic, builder.getVoidTy(), site, {address, ordering.order, ordering.scope});
}

}  // namespace

void watchOrdering(CheckEmitter& emitter) {
  SmallVector<std::pair<CallInst*, Ordering>> calls;
  for (Instruction& instruction : instructions(emitter.entry()))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      if (const std::optional<Ordering> ordering = orderingOf(*call)) calls.emplace_back(call, *ordering);
  if (!emitter.kernel().sharesWithinGroup || none_of(calls, [](auto& call) { return ordersAccesses(*call.first); }))
    return;
  emitter.tables().ordersAccesses = true;
  for (const auto& [call, ordering] : calls) {
    const uint32_t site = emitter.addSite(*call, {.kind = CheckSite::Ordering});
    IRBuilder<> builder(call);
    if (builtinOf(*call).id == Builtin::Atomic)
      watchAtomic(emitter, *call, ordering, site);
    else
      emitter.call(builder, kCheckFence, builder.getVoidTy(), site,
                   {call->getArgOperand(0), ordering.order, ordering.scope});
  }
}

void markAccessesAsAtomic(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->isVolatile())
      load->setAtomic(AtomicOrdering::Acquire);
    if (auto* store = dyn_cast<StoreInst>(&instruction); store && store->isVolatile())
      store->setAtomic(AtomicOrdering::Release);
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction())
      markAccessesAsAtomic(*call->getCalledFunction());
  }
}

}  // namespace weft::compiler
