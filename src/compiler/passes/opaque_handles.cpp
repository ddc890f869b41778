#include "compiler/passes/opaque_handles.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "abi/address_spaces.hpp"

namespace weft::compiler {
namespace {

class HandleTypes final : public llvm::ValueMapTypeRemapper {
 public:
  llvm::Type* remapType(llvm::Type* type) override {
    if (!type->isTargetExtTy() && !type->isAggregateType() && !type->isFunctionTy()) return type;
    if (llvm::Type* known = lowered_.lookup(type)) return known;
    llvm::Type* result = lower(type);
    return lowered_[type] = result;
  }

  bool holdsHandle(llvm::Type* type) { return remapType(type) != type; }

  bool mentionsHandle(const llvm::Instruction& instruction) {
    if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) return holdsHandle(slot->getAllocatedType());
    if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
      return holdsHandle(address->getSourceElementType());
    return holdsHandle(instruction.getType()) ||
           llvm::any_of(instruction.operand_values(), [&](const llvm::Value* v) { return holdsHandle(v->getType()); });
  }

 private:
  llvm::Type* lower(llvm::Type* type) {
    llvm::LLVMContext& context = type->getContext();
    if (const auto* handle = llvm::dyn_cast<llvm::TargetExtType>(type))
      return llvm::PointerType::get(context, handle->getName() == "spirv.Event" ? kPrivateSpace : kConstantSpace);

    llvm::SmallVector<llvm::Type*> parts;
    for (llvm::Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (llvm::equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
    if (const auto* record = llvm::dyn_cast<llvm::StructType>(type))
      return llvm::StructType::get(context, parts, record->isPacked());
    return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
  }

  llvm::DenseMap<llvm::Type*, llvm::Type*> lowered_;
};

// A function's type cannot change, so its body moves to a new one.
llvm::Function& withType(llvm::Function& old, llvm::FunctionType* type) {
  llvm::Function* function = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->takeName(&old);
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->splice(function->begin(), &old);
  for (auto [from, to] : llvm::zip(old.args(), function->args())) {
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
    to.takeName(&from);
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  return *function;
}

// A struct passed by value names its type in an attribute.
void lowerParameterAttributes(llvm::Function& function, HandleTypes& types) {
  llvm::AttributeList attributes = function.getAttributes();
  for (const unsigned index : attributes.indexes())
    for (const auto kind : {llvm::Attribute::ByVal, llvm::Attribute::StructRet})
      if (const llvm::Attribute attribute = attributes.getAttributeAtIndex(index, kind); attribute.isValid())
        attributes = attributes.replaceAttributeTypeAtIndex(function.getContext(), index, kind,
                                                            types.remapType(attribute.getValueAsType()));
  function.setAttributes(attributes);
}

void forwardDescriptors(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.isDeclaration() || !function.getName().starts_with("_Z17__weft_descriptor")) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (!call || call->arg_size() != 1 || call->getArgOperand(0)->getType() != call->getType()) continue;
      call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
    if (function.use_empty()) function.eraseFromParent();
  }
}

}  // namespace

void lowerOpaqueHandles(llvm::Module& module) {
  HandleTypes types;
  // Bodies are chosen first, while their arguments still have the old types.
  llvm::SmallVector<llvm::Instruction*> stale;
  for (llvm::Function& function : module) {
    const auto body = llvm::instructions(function);
    if (llvm::any_of(body, [&](const llvm::Instruction& instruction) { return types.mentionsHandle(instruction); }))
      llvm::append_range(stale, llvm::make_pointer_range(body));
  }

  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    auto* type = llvm::cast<llvm::FunctionType>(types.remapType(function.getFunctionType()));
    lowerParameterAttributes(type == function.getFunctionType() ? function : withType(function, type), types);
  }

  llvm::ValueToValueMapTy constants;
  llvm::ValueMapper mapper(constants, llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals, &types);
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.hasInitializer() && types.holdsHandle(variable.getValueType()))
      variable.replaceInitializer(mapper.mapConstant(*variable.getInitializer()));
  for (llvm::Instruction* instruction : stale) mapper.remapInstruction(*instruction);
  forwardDescriptors(module);
}

}  // namespace weft::compiler
