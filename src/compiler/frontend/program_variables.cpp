#include "compiler/frontend/program_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "abi/address_spaces.hpp"
#include "abi/device_limits.hpp"
#include "compiler/analysis/markers.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

bool holdsPointer(const Type* type) { return type->isPointerTy() || any_of(type->subtypes(), holdsPointer); }

bool isOnlyRead(const Value& address) {
  return all_of(address.users(), [](const User* user) {
    return isa<LoadInst>(user) || (isa<GEPOperator, AddrSpaceCastOperator>(user) && isOnlyRead(*user));
  });
}

// A string has no address of its own, and printf needs to see it.
bool mayBePointedTo(const GlobalVariable& variable) {
  return variable.isConstant() && !variable.hasGlobalUnnamedAddr() && !isOnlyRead(variable);
}

// In the module's order, but with those that start as zeros last, so that their bytes need not be stored.
SmallVector<GlobalVariable*> variablesToShare(Module& module) {
  SetVector<Constant*> linked;
  for (GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == kGlobalSpace && !variable.isConstant() && variable.hasInitializer())
      linked.insert(&variable);
  // A pointer that one kernel leaves in a variable must mean the same to the next.
  if (any_of(linked,
             [](const Constant* variable) { return holdsPointer(cast<GlobalVariable>(variable)->getValueType()); }))
    for (GlobalVariable& variable : module.globals())
      if (mayBePointedTo(variable)) linked.insert(&variable);
  for (size_t next = 0; next < linked.size(); ++next) {
    const auto add = [&](Value* value) {
      if (isa<GlobalVariable, ConstantExpr, ConstantAggregate>(value)) linked.insert(cast<Constant>(value));
    };
    for_each(linked[next]->operand_values(), add);
    for_each(linked[next]->users(), add);
  }
  SmallVector<GlobalVariable*> variables;
  for (const bool zeros : {false, true})
    for (GlobalVariable& variable : module.globals())
      if (linked.contains(&variable) && variable.hasInitializer() && variable.getInitializer()->isNullValue() == zeros)
        variables.push_back(&variable);
  return variables;
}

class BlockWriter {
 public:
  BlockWriter(const DataLayout& layout, ProgramVariables& block) : layout_(layout), block_(block) {}

  // Returns false if the value is not known before the program runs.
  bool write(Constant& value, uint64_t offset) {
    if (value.isNullValue() || isa<UndefValue>(value)) return true;
    if (const auto* data = dyn_cast<ConstantDataSequential>(&value))
      return writeBytes(data->getRawDataValues(), offset);
    if (value.getType()->isAggregateType() || value.getType()->isVectorTy()) return writeParts(value, offset);
    if (const auto* number = dyn_cast<ConstantInt>(&value)) return writeBits(number->getValue(), offset);
    if (const auto* number = dyn_cast<ConstantFP>(&value))
      return writeBits(number->getValue().bitcastToAPInt(), offset);
    return layout_.getTypeStoreSize(value.getType()) == sizeof(uint64_t) && writeAddress(value, offset, 0);
  }

 private:
  bool writeBytes(StringRef bytes, uint64_t offset) {
    block_.initial.resize(std::max<size_t>(block_.initial.size(), offset + bytes.size()));
    copy(bytes, block_.initial.begin() + static_cast<ptrdiff_t>(offset));
    return true;
  }

  bool writeBits(const APInt& bits, uint64_t offset) {
    return writeBytes({reinterpret_cast<const char*>(bits.getRawData()), divideCeil(bits.getBitWidth(), 8)}, offset);
  }

  bool writeParts(Constant& whole, uint64_t offset) {
    auto* record = dyn_cast<StructType>(whole.getType());
    for (unsigned index = 0; Constant* part = whole.getAggregateElement(index); ++index) {
      const uint64_t within = record ? layout_.getStructLayout(record)->getElementOffset(index)
                                     : index * layout_.getTypeAllocSize(part->getType());
      if (!write(*part, offset + within)) return false;
    }
    return !isa<ConstantExpr>(whole);
  }

  bool writeAddress(Constant& address, uint64_t offset, int64_t beyond) {
    if (const auto* variable = dyn_cast<GlobalVariable>(&address)) {
      const std::optional<uint64_t> start = offsetInProgram(*variable);
      if (start) block_.pointers.push_back({offset, static_cast<int64_t>(*start) + beyond});
      return start.has_value();
    }
    if (address.isNullValue()) return writeBits(APInt(64, beyond), offset);
    if (const auto* number = dyn_cast<ConstantInt>(&address))
      return writeBits(APInt(64, number->getZExtValue() + beyond), offset);
    const auto* step = dyn_cast<ConstantExpr>(&address);
    if (!step) return false;
    APInt distance(64, 0);
    if (const auto* element = dyn_cast<GEPOperator>(step)) {
      if (!element->accumulateConstantOffset(layout_, distance)) return false;
    } else if (step->getOpcode() == Instruction::Add && isa<ConstantInt>(step->getOperand(1))) {
      distance = cast<ConstantInt>(step->getOperand(1))->getValue();
    } else if (!step->isCast()) {
      return false;
    }
    return writeAddress(*step->getOperand(0), offset, beyond + distance.getSExtValue());
  }

  const DataLayout& layout_;
  ProgramVariables& block_;
};

}  // namespace

Expected<ProgramVariables> layOutVariables(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  const SmallVector<GlobalVariable*> variables = variablesToShare(module);
  ProgramVariables block;
  for (GlobalVariable* variable : variables) {
    // With a gap, so that the checker can tell a pointer to the end of one from a pointer to the next.
    const uint64_t offset = alignTo(block.bytes + (block.bytes != 0), variable->getAlign().valueOrOne());
    block.bytes = SaturatingAdd(offset, std::max<uint64_t>(layout.getTypeAllocSize(variable->getValueType()), 1));
    if (block.bytes > kMaxProgramVariableBytes)
      return createStringError("with '" + variable->getName() + "', the program's variables have " +
                               Twine(block.bytes) + " bytes; the limit is " + Twine(kMaxProgramVariableBytes));
    markOffsetInProgram(*variable, offset);
    if (!variable->hasLocalLinkage() && !variable->isConstant())
      block.named.push_back({variable->getName().str(), offset, layout.getTypeAllocSize(variable->getValueType())});
  }
  for (GlobalVariable* variable : variables) {
    if (!BlockWriter(layout, block).write(*variable->getInitializer(), offsetInProgram(*variable).value_or(0)))
      return createStringError("the initializer of '" + variable->getName() +
                               "' is not a number or a variable's address");
    variable->setInitializer(Constant::getNullValue(variable->getValueType()));
    variable->setConstant(false);
    variable->setExternallyInitialized(true);
  }
  return block;
}

}  // namespace weft::compiler
