#include "compiler/analysis/ordering.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include "abi/memory_orders.hpp"
#include "compiler/analysis/builtin_calls.hpp"

namespace weft::compiler {

using namespace llvm;

std::optional<Ordering> orderingOf(const CallBase& call) {
  const auto number = [&](auto value) {
    return ConstantInt::get(Type::getInt32Ty(call.getContext()), static_cast<uint32_t>(value));
  };
  const auto forDevice = [&](MemoryOrder order) { return Ordering{number(order), number(MemoryScope::Device)}; };
  switch (builtinOf(call).id) {
    case Builtin::Fence: return forDevice(MemoryOrder::AcquireRelease);
    case Builtin::ReadFence: return forDevice(MemoryOrder::Acquire);
    case Builtin::WriteFence: return forDevice(MemoryOrder::Release);
    case Builtin::ScopedFence: return Ordering{call.getArgOperand(1), call.getArgOperand(2)};
    case Builtin::Barrier:
    case Builtin::SubGroupBarrier:
      if (call.arg_size() == 1) return std::nullopt;
      return Ordering{number(MemoryOrder::AcquireRelease), call.getArgOperand(1)};
    case Builtin::Atomic: break;
    default: return std::nullopt;
  }
  const SmallVector<ParameterType, 4> types = parameterTypes(*call.getCalledFunction());
  Ordering ordering = forDevice(types.front().isAtomic ? MemoryOrder::Sequential : MemoryOrder::Acquire);
  // Backwards, since a comparison's order on success comes first and is the stronger.
  for (const auto [type, argument] : zip(reverse(types), reverse(call.args()))) {
    if (type.isMemoryOrder) ordering.order = argument;
    if (type.isMemoryScope) ordering.scope = argument;
  }
  return ordering;
}

bool ordersAccesses(const CallBase& call) {
  const std::optional<Ordering> ordering = orderingOf(call);
  if (!ordering) return false;
  const auto* order = dyn_cast<ConstantInt>(ordering->order);
  const auto* scope = dyn_cast<ConstantInt>(ordering->scope);
  return !order || !scope || releases(static_cast<MemoryOrder>(order->getZExtValue())) ||
         !spansGroups(static_cast<MemoryScope>(scope->getZExtValue()));
}

}  // namespace weft::compiler
