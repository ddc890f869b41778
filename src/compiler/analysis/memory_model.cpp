#include "compiler/analysis/memory_model.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kWordBits = 32;
// Keeps the time for each query short. A pointer with more sources counts as unknown.
constexpr size_t kMaxSources = 512;
// The entry's metadata: where each struct starts and ends in the argument block.
constexpr StringLiteral kStructSlots = "weft.structSlots";
constexpr StringLiteral kShadow = "weft.shadow";

bool isStartOfShadow(const Value* pointer) {
  const auto* load = dyn_cast<LoadInst>(pointer);
  return load && load->hasMetadataOtherThanDebugLoc() && load->hasMetadata(kShadow);
}

unsigned spaceOf(const Value& pointer) { return pointer.getType()->getPointerAddressSpace(); }

// Any other space, such as the generic one, may overlap these.
bool isNamedSpace(unsigned space) { return space <= kLocalSpace; }

const Value* withoutOffsets(const Value* pointer) {
  while (const auto* element = dyn_cast<GEPOperator>(pointer)) pointer = element->getPointerOperand();
  return pointer;
}

// Empty if there are too many to tell.
SmallVector<const Value*, 2> rootsOf(const Value& pointer) {
  SmallVector<const Value*, 2> roots;
  SmallSetVector<const Value*, 8> sources;
  sources.insert(withoutOffsets(&pointer));
  for (size_t next = 0; next < sources.size(); ++next) {
    if (next == kMaxSources) return {};
    if (!isa<PHINode, SelectInst, FreezeInst>(sources[next])) {
      if (!isa<ConstantData>(sources[next])) roots.push_back(sources[next]);  // no valid access goes through null
      continue;
    }
    for (const Value* source : cast<Instruction>(sources[next])->operand_values())
      if (source->getType()->isPointerTy()) sources.insert(withoutOffsets(source));
  }
  return roots;
}

ObjectFacts factsOfRoot(const Value& root, ObjectFacts ofArguments) {
  // The entry's own parameters are the argument block and the context.
  if (const auto* parameter = dyn_cast<Argument>(&root))
    return parameter->getParent()->getName() == kEntrySymbol ? ObjectFacts{kWordBits} : ofArguments;
  if (isa<GlobalVariable>(root)) return {kWordBits};
  if (isStartOfShadow(&root)) return {ofArguments.offsetBits, true};
  return isStartOfObject(root) ? ofArguments : ObjectFacts();
}

std::optional<int64_t> offsetInArgumentBlock(const LoadInst& load) {
  if (load.getFunction()->getName() != kEntrySymbol) return std::nullopt;
  int64_t offset = 0;
  const Value* block = GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, load.getDataLayout());
  return block == argumentBlock(*load.getFunction()) ? std::optional(offset) : std::nullopt;
}

bool readsStructSlot(const LoadInst& load) {
  const MDNode* bounds = load.getFunction()->getMetadata(kStructSlots);
  const std::optional<int64_t> offset = bounds ? offsetInArgumentBlock(load) : std::nullopt;
  if (!offset) return false;
  const auto bound = [&](unsigned index) {
    return mdconst::extract<ConstantInt>(bounds->getOperand(index))->getSExtValue();
  };
  for (unsigned first = 0; first < bounds->getNumOperands(); first += 2)
    if (*offset >= bound(first) && *offset < bound(first + 1)) return true;
  return false;
}

// Where in the argument block the pointer to the object is kept.
std::optional<int64_t> argumentSlot(const Value& pointer) {
  const auto* load = dyn_cast<LoadInst>(getUnderlyingObject(&pointer));
  return load && !readsStructSlot(*load) ? offsetInArgumentBlock(*load) : std::nullopt;
}

}  // namespace

Argument* argumentBlock(const Function& entry) { return entry.getArg(0); }

bool isLaunchConstant(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  return load && load->getPointerAddressSpace() == kConstantSpace &&
         isa<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
}

void markStructSlot(Function& entry, uint32_t offset, uint32_t bytes) {
  SmallVector<Metadata*> bounds;
  if (const MDNode* earlier = entry.getMetadata(kStructSlots)) append_range(bounds, earlier->operands());
  for (const uint32_t bound : {offset, offset + bytes})
    bounds.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(entry.getContext()), bound)));
  entry.setMetadata(kStructSlots, MDNode::get(entry.getContext(), bounds));
}

void markStartOfShadow(LoadInst& load) { load.setMetadata(kShadow, MDNode::get(load.getContext(), {})); }

bool isStartOfObject(const Value& pointer) {
  const auto* load = dyn_cast<LoadInst>(&pointer);
  return isa<GlobalVariable, AllocaInst>(pointer) || (load && isLaunchConstant(*load) && !readsStructSlot(*load));
}

ObjectFacts factsOfObject(const Value& pointer, ObjectFacts ofArguments) {
  // Weft allocates all such memory itself.
  if (spaceOf(pointer) == kLocalSpace || spaceOf(pointer) == kPrivateSpace) return {kWordBits, true};
  const SmallVector<const Value*, 2> roots = rootsOf(pointer);
  if (roots.empty()) return {};
  ObjectFacts all{kWordBits, true};
  for (const Value* root : roots) {
    const ObjectFacts facts = factsOfRoot(*root, ofArguments);
    all = {std::max(all.offsetBits, facts.offsetBits), all.hasSlack && facts.hasSlack};
  }
  return all;
}

AliasResult KernelAliasing::Result::alias(const MemoryLocation& a, const MemoryLocation& b, AAQueryInfo&,
                                          const Instruction*) const {
  const unsigned space = spaceOf(*a.Ptr);
  if (!isNamedSpace(space) || !isNamedSpace(spaceOf(*b.Ptr))) return AliasResult::MayAlias;
  if (space != spaceOf(*b.Ptr)) return AliasResult::NoAlias;
  const bool isShadow = isStartOfShadow(withoutOffsets(a.Ptr));
  // A shadow overlaps no argument. Any other pointer might be a choice among several shadows.
  if (isShadow != isStartOfShadow(withoutOffsets(b.Ptr)) && argumentSlot(*(isShadow ? b : a).Ptr))
    return AliasResult::NoAlias;
  if (!disjointArguments || space != kGlobalSpace) return AliasResult::MayAlias;
  const std::optional<int64_t> first = argumentSlot(*a.Ptr);
  const std::optional<int64_t> second = argumentSlot(*b.Ptr);
  return first && second && first != second ? AliasResult::NoAlias : AliasResult::MayAlias;
}

ModRefInfo KernelAliasing::Result::getModRefInfoMask(const MemoryLocation& location, AAQueryInfo&, bool) {
  return spaceOf(*location.Ptr) == kConstantSpace ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
}

}  // namespace weft::compiler
