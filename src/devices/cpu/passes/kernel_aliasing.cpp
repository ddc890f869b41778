#include "devices/cpu/passes/kernel_aliasing.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "devices/cpu/common/address_spaces.hpp"
#include "devices/cpu/common/kernel_abi.hpp"
#include "devices/cpu/passes/entry_function.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;

unsigned spaceOf(const MemoryLocation& location) { return location.Ptr->getType()->getPointerAddressSpace(); }

// Where in the argument block the pointer to the location's object is kept.
std::optional<int64_t> argumentSlot(const MemoryLocation& location) {
  const auto* load = dyn_cast<LoadInst>(getUnderlyingObject(location.Ptr));
  if (!load || load->getFunction()->getName() != kEntrySymbol) return std::nullopt;
  int64_t offset = 0;
  const Value* block = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
  return block == argumentBlock(*load->getFunction()) ? std::optional(offset) : std::nullopt;
}

}  // namespace

AliasResult KernelAliasing::Result::alias(const MemoryLocation& a, const MemoryLocation& b, AAQueryInfo&,
                                          const Instruction*) const {
  if (spaceOf(a) != spaceOf(b)) return AliasResult::NoAlias;
  if (!disjointArguments || spaceOf(a) != kGlobalSpace) return AliasResult::MayAlias;
  const std::optional<int64_t> first = argumentSlot(a);
  const std::optional<int64_t> second = argumentSlot(b);
  return first && second && first != second ? AliasResult::NoAlias : AliasResult::MayAlias;
}

ModRefInfo KernelAliasing::Result::getModRefInfoMask(const MemoryLocation& location, AAQueryInfo&, bool) {
  return spaceOf(location) == kConstantSpace ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
}

}  // namespace weft::cpu
