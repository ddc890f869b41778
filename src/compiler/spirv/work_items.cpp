#include "compiler/spirv/work_items.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/spirv/khronos_tools.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;
using spv::BuiltIn;

struct Variable {
  BuiltIn meaning;
  const char* function;
  bool hasDimensions = false;
};

constexpr Variable kVariables[] = {
    {BuiltIn::GlobalInvocationId, "get_global_id", true},
    {BuiltIn::GlobalSize, "get_global_size", true},
    {BuiltIn::GlobalOffset, "get_global_offset", true},
    {BuiltIn::LocalInvocationId, "get_local_id", true},
    {BuiltIn::WorkgroupSize, "get_local_size", true},
    {BuiltIn::EnqueuedWorkgroupSize, "get_enqueued_local_size", true},
    {BuiltIn::WorkgroupId, "get_group_id", true},
    {BuiltIn::NumWorkgroups, "get_num_groups", true},
    {BuiltIn::WorkDim, "get_work_dim"},
    {BuiltIn::GlobalLinearId, "get_global_linear_id"},
    {BuiltIn::LocalInvocationIndex, "get_local_linear_id"},
    {BuiltIn::SubgroupSize, "get_sub_group_size"},
    {BuiltIn::SubgroupMaxSize, "get_max_sub_group_size"},
    {BuiltIn::NumSubgroups, "get_num_sub_groups"},
    {BuiltIn::NumEnqueuedSubgroups, "get_enqueued_num_sub_groups"},
    {BuiltIn::SubgroupId, "get_sub_group_id"},
    {BuiltIn::SubgroupLocalInvocationId, "get_sub_group_local_id"},
    {BuiltIn::SubgroupEqMask, "get_sub_group_eq_mask"},
    {BuiltIn::SubgroupGeMask, "get_sub_group_ge_mask"},
    {BuiltIn::SubgroupGtMask, "get_sub_group_gt_mask"},
    {BuiltIn::SubgroupLeMask, "get_sub_group_le_mask"},
    {BuiltIn::SubgroupLtMask, "get_sub_group_lt_mask"},
};

void addLoads(Value& address, llvm::SmallVectorImpl<llvm::LoadInst*>& loads) {
  for (llvm::User* user : address.users()) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user))
      loads.push_back(load);
    else if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user))
      addLoads(*user, loads);
  }
}

class Replacer {
 public:
  Replacer(Reader& reader, llvm::GlobalVariable& variable, const Variable& row)
      : reader_(reader), builder_(reader.builder), variable_(variable), row_(row) {}

  void replace(llvm::LoadInst& load) {
    builder_.SetInsertPoint(&load);
    Type* component = variable_.getValueType()->getScalarType();
    Type* loaded = load.getType()->getScalarType();
    demand(component->isIntegerTy() && loaded->isIntegerTy() &&
               loaded->getIntegerBitWidth() <= component->getIntegerBitWidth() &&
               (loaded == component || !load.getType()->isVectorTy()),
           llvm::Twine("the variable for ") + row_.function + " is loaded as another type");
    Value* first = builder_.CreateUDiv(offsetOf(*load.getPointerOperand()),
                                       builder_.getInt64(load.getDataLayout().getTypeAllocSize(component)));
    first = builder_.CreateTrunc(first, builder_.getInt32Ty());
    llvm::SmallVector<Value*> components;
    for (unsigned index = 0; index < componentsOf(load.getType()); ++index)
      components.push_back(
          builder_.CreateZExtOrTrunc(componentAt(builder_.CreateAdd(first, builder_.getInt32(index))), loaded));
    load.replaceAllUsesWith(joinVector(builder_, components));
    unused_.emplace_back(&load);
    if (components.size() > 1) forwardComponents(*std::prev(load.getIterator()), components);
  }

  void eraseUnused() { llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused_); }

 private:
  Value* offsetOf(Value& address) {
    if (&address == &variable_) return builder_.getInt64(0);
    auto& step = llvm::cast<llvm::User>(address);
    Value* offset = offsetOf(*step.getOperand(0));
    if (!llvm::isa<llvm::GEPOperator>(step)) return offset;
    return builder_.CreateAdd(offset, llvm::emitGEPOffset(&builder_, reader_.module.getDataLayout(), &step));
  }

  Value* componentAt(Value* index) {
    const BuiltinInfo& builtin = builtinNamed(row_.function);
    Type* type = builtin.id == Builtin::WorkDimensions ? builder_.getInt32Ty() : builder_.getInt64Ty();
    if (row_.hasDimensions) return reader_.library.call(builtin, type, index);
    Value* whole =
        builtin.symbol.empty() ? reader_.library.call(row_.function, {}) : reader_.library.call(builtin, type, {});
    return whole->getType()->isVectorTy() ? builder_.CreateExtractElement(whole, index) : whole;
  }

  // Analyses look for the call itself, and a kernel that asks for one dimension must not seem to ask for all.
  void forwardComponents(llvm::Instruction& vector, llvm::ArrayRef<Value*> components) {
    for (llvm::User* user : vector.users()) {
      const auto* index =
          llvm::isa<llvm::ExtractElementInst>(user) ? llvm::dyn_cast<llvm::ConstantInt>(user->getOperand(1)) : nullptr;
      if (!index || index->uge(components.size())) continue;
      user->replaceAllUsesWith(components[index->getZExtValue()]);
      unused_.emplace_back(user);
    }
  }

  Reader& reader_;
  llvm::IRBuilder<>& builder_;
  llvm::GlobalVariable& variable_;
  const Variable& row_;
  llvm::SmallVector<llvm::WeakTrackingVH> unused_;
};

bool isUsed(const Value& address) {
  return llvm::any_of(address.users(), [](const llvm::User* user) {
    return !llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user) || isUsed(*user);
  });
}

}  // namespace

void replaceBuiltinVariable(Reader& reader, llvm::GlobalVariable& variable, BuiltIn meaning) {
  const auto name = [&] {
    const uint32_t decoration[] = {1, static_cast<uint32_t>(spv::Decoration::BuiltIn), static_cast<uint32_t>(meaning)};
    return lastOperandOf({Op::OpDecorate, decoration});
  };
  if (isUsed(variable)) {
    const Variable* row = std::ranges::find(kVariables, meaning, &Variable::meaning);
    if (row == std::end(kVariables)) refuse("the device lacks the built-in variable " + name());
    llvm::SmallVector<llvm::LoadInst*> loads;
    addLoads(variable, loads);
    Replacer replacer(reader, variable, *row);
    for (llvm::LoadInst* load : loads) {
      load->setVolatile(false);
      replacer.replace(*load);
    }
    replacer.eraseUnused();
    if (isUsed(variable)) refuse("the built-in variable " + name() + " is used other than by OpLoad");
  }
  variable.replaceAllUsesWith(llvm::PoisonValue::get(variable.getType()));
  variable.eraseFromParent();
}

}  // namespace weft::compiler::spirv
