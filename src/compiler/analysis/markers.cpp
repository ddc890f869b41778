#include "compiler/analysis/markers.hpp"

#include <llvm/IR/Module.h>

#include <array>

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr std::array<StringLiteral, 9> kNames{"",          "weft.lane", "weft.gang", "weft.barrier", "weft.yield",
                                              "weft.mask", "weft.any",  "weft.all",  "weft.pin"};
constexpr StringLiteral kLaneIndependent = "weft-lane-independent";
constexpr StringLiteral kMemoryOrder = "weft.memory.order";
constexpr StringLiteral kOffsetInProgram = "weft-offset-in-program";
constexpr StringLiteral kPrefetched = "weft.prefetched";
constexpr StringLiteral kTemporary = "weft.temporary";

StringRef nameOf(Marker marker) { return kNames[static_cast<size_t>(marker)]; }

FunctionType* typeOf(Marker marker, IRBuilderBase& builder) {
  switch (marker) {
    case Marker::Lane: return FunctionType::get(builder.getInt32Ty(), false);
    case Marker::Gang:
    case Marker::Pin: return FunctionType::get(builder.getInt32Ty(), builder.getInt32Ty(), false);
    case Marker::Mask: return FunctionType::get(builder.getVoidTy(), builder.getInt1Ty(), false);
    case Marker::Any:
    case Marker::All: return FunctionType::get(builder.getInt1Ty(), builder.getInt1Ty(), false);
    default: return FunctionType::get(builder.getVoidTy(), false);
  }
}

Function* declare(Marker marker, IRBuilderBase& builder) {
  Module& module = *builder.GetInsertBlock()->getModule();
  if (Function* known = module.getFunction(nameOf(marker))) return known;
  Function* function = Function::Create(typeOf(marker, builder), Function::ExternalLinkage, nameOf(marker), module);
  function->setDoesNotThrow();
  function->setWillReturn();
  if (!is_contained({Marker::Barrier, Marker::Yield, Marker::Mask}, marker)) function->setDoesNotAccessMemory();
  if (marker == Marker::Lane || marker == Marker::Gang)
    function->setSpeculatable();
  else
    function->setConvergent();
  return function;
}

}  // namespace

Marker markerOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || callee->isIntrinsic()) return Marker::None;
  const auto* name = find(kNames, callee->getName());
  return name == kNames.end() ? Marker::None : static_cast<Marker>(name - kNames.begin());
}

CallInst* createMarker(IRBuilderBase& builder, Marker marker, ArrayRef<Value*> operands) {
  return builder.CreateCall(declare(marker, builder), operands);
}

SmallVector<CallInst*> findMarkers(Function& function, Marker marker) {
  SmallVector<CallInst*> calls;
  if (Function* callee = function.getParent()->getFunction(nameOf(marker)))
    for (User* user : callee->users())
      if (auto* call = cast<CallInst>(user); call->getFunction() == &function) calls.push_back(call);
  return calls;
}

void replaceByOperand(Function& function, Marker marker) {
  for (CallInst* call : findMarkers(function, marker)) {
    call->replaceAllUsesWith(call->getArgOperand(0));
    call->eraseFromParent();
  }
}

void markLaneIndependent(CallInst& call) { call.addFnAttr(Attribute::get(call.getContext(), kLaneIndependent)); }

bool isLaneIndependent(const CallInst& call) { return call.hasFnAttr(kLaneIndependent); }

void markMemoryOrder(Instruction& instruction, unsigned pieces) {
  LLVMContext& context = instruction.getContext();
  instruction.setMetadata(
      kMemoryOrder, MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), pieces))));
}

unsigned piecesInMemoryOrder(const Value& value) {
  const auto* instruction = dyn_cast<Instruction>(&value);
  const MDNode* mark =
      instruction && instruction->hasMetadataOtherThanDebugLoc() ? instruction->getMetadata(kMemoryOrder) : nullptr;
  return mark ? mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue() : 0;
}

void markPrefetched(LoadInst& load) { load.setMetadata(kPrefetched, MDNode::get(load.getContext(), {})); }

bool isPrefetched(const LoadInst& load) { return load.hasMetadata(kPrefetched); }

void markOffsetInProgram(GlobalVariable& variable, uint64_t offset) {
  variable.addAttribute(kOffsetInProgram, std::to_string(offset));
}

std::optional<uint64_t> offsetInProgram(const GlobalVariable& variable) {
  uint64_t offset = 0;
  if (!variable.hasAttribute(kOffsetInProgram)) return std::nullopt;
  variable.getAttribute(kOffsetInProgram).getValueAsString().getAsInteger(10, offset);
  return offset;
}

void markTemporary(AllocaInst& slot) { slot.setMetadata(kTemporary, MDNode::get(slot.getContext(), {})); }
bool isTemporary(const AllocaInst& slot) { return slot.hasMetadata(kTemporary); }

}  // namespace weft::compiler
