#include "compiler/passes/place_memory.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_abi.hpp"
#include "abi/program_contents.hpp"
#include "compiler/analysis/markers.hpp"
#include "compiler/passes/entry_function.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kMaxStackBytes = uint64_t{16} << 10;

// The arenas are aligned to kMaxAlignment only, and an attribute may ask for more.
Value* alignUp(IRBuilderBase& builder, Value* address, Align alignment) {
  Value* shortfall = builder.CreateNeg(builder.CreatePtrToInt(address, builder.getInt64Ty()));
  return builder.CreatePtrAdd(address, builder.CreateAnd(shortfall, alignment.value() - 1));
}

}  // namespace

Expected<uint64_t> placeLocalVariables(Function& entry, uint64_t reservedBytes) {
  const DataLayout& layout = entry.getDataLayout();
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : entry.getParent()->globals()) {
    variable.removeDeadConstantUsers();
    if (variable.getAddressSpace() == kLocalSpace && !variable.use_empty()) variables.push_back(&variable);
  }
  uint64_t alignment = 1;
  if (variables.empty()) return alignment;
  convertUsersOfConstantsToInstructions(variables);

  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  Value* memory = loadContextField(builder, builder.getPtrTy(kLocalSpace), offsetof(WorkContext, localMemory));
  uint64_t end = 0;
  for (Constant* constant : variables) {
    auto* variable = cast<GlobalVariable>(constant);
    const uint64_t offset = alignTo(end, variable->getAlign().valueOrOne());
    alignment = std::max(alignment, variable->getAlign().valueOrOne().value());
    end = offset + layout.getTypeAllocSize(variable->getValueType());
    variable->replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), memory, offset));
    variable->eraseFromParent();
  }
  if (end <= reservedBytes) return alignment;
  return createStringError("__local variables need " + Twine(end) + " bytes, but the build counted " +
                           Twine(reservedBytes));
}

void importProgramVariables(Module& module, function_ref<void(GlobalVariable&, GlobalVariable&)> describe) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    const std::optional<uint64_t> offset = offsetInProgram(variable);
    if (!offset) continue;
    auto* imported = new GlobalVariable(module, variable.getValueType(), /*isConstant=*/false,
                                        GlobalValue::ExternalLinkage, nullptr, Twine(kVariableSymbol) + Twine(*offset),
                                        &variable, GlobalValue::NotThreadLocal, variable.getAddressSpace());
    describe(variable, *imported);
    variable.replaceAllUsesWith(imported);
    variable.eraseFromParent();
  }
}

uint64_t GangRecord::reserve(uint64_t bytes, Align alignment) {
  const uint64_t offset = alignTo(size_, alignment);
  size_ = offset + bytes;
  alignment_ = std::max(alignment_, alignment);
  return offset;
}

void placePrivateArrays(Instruction& recordAddress, GangRecord& record, bool hasBarriers) {
  Function& entry = *recordAddress.getFunction();
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : instructions(entry))
    if (auto* array = dyn_cast<AllocaInst>(&instruction); array && !isTemporary(*array)) arrays.push_back(array);

  IRBuilder<> builder(recordAddress.getNextNode());
  uint64_t stackBytes = 0;
  for (AllocaInst* array : arrays) {
    const uint64_t bytes = *array->getAllocationSize(entry.getDataLayout());
    if (!hasBarriers && stackBytes + bytes <= kMaxStackBytes && array->getAlign() <= kMaxAlignment) {
      stackBytes += bytes;
      continue;
    }
    const Align alignment = std::min(array->getAlign(), Align(kMaxAlignment));
    const uint64_t offset = record.reserve(bytes + array->getAlign().value() - alignment.value(), alignment);
    Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &recordAddress, offset);
    array->replaceAllUsesWith(alignment == array->getAlign() ? address : alignUp(builder, address, array->getAlign()));
  }
  for (AllocaInst* array : arrays)
    if (array->use_empty()) array->eraseFromParent();
}

}  // namespace weft::compiler
