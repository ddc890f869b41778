#include "compiler/spirv/kernels.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "abi/address_spaces.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Metadata;
using llvm::Type;

std::string plainNameOf(Type* type) {
  if (isHandle(type, "spirv.Image")) return imageNameOf(*llvm::cast<llvm::TargetExtType>(type)) + "_t";
  if (isHandle(type, "spirv.Sampler")) return "sampler_t";
  if (const auto* record = llvm::dyn_cast<llvm::StructType>(type); record && record->hasName()) {
    const auto [keyword, tag] = record->getName().split('.');
    return tag.empty() || llvm::isDigit(tag.front()) ? keyword.str() : (keyword + " " + tag).str();
  }
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() ? openClNameOf(type, Sign::Signed) : "void";
}

std::string typeNameOf(const Reader& reader, Id type, bool isByValue) {
  const TypeEntry& entry = reader.typeEntry(type);
  if (entry.pointee == 0) return plainNameOf(entry.type);
  return plainNameOf(reader.typeEntry(entry.pointee).type) + (isByValue ? "" : "*");
}

bool holdsHandle(const Type* type) { return type->isTargetExtTy() || llvm::any_of(type->subtypes(), holdsHandle); }

void demandPassable(const llvm::Argument& argument) {
  Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  const bool isHostHandle =
      !argument.hasByValAttr() && (isHandle(type, "spirv.Image") || isHandle(type, "spirv.Sampler"));
  const bool isPrivate =
      argument.getType()->isPointerTy() && argument.getType()->getPointerAddressSpace() == kPrivateSpace;
  demand(isHostHandle || (!holdsHandle(type) && isPrivate == argument.hasByValAttr()),
         "argument " + llvm::Twine(argument.getArgNo()) + " has a type that the host cannot pass");
}

void describeArguments(const Reader& reader, const EntryPoint& entry, llvm::Function& stub,
                       llvm::ArrayRef<KernelParameter> parameters) {
  llvm::LLVMContext& context = stub.getContext();
  llvm::SmallVector<llvm::StringRef> spelled;
  reader.annotations.argumentTypesOf(entry.name).split(spelled, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  std::map<llvm::StringRef, llvm::SmallVector<Metadata*>> lists;
  const auto add = [&](llvm::StringRef list, llvm::StringRef text) {
    lists[list].push_back(llvm::MDString::get(context, text));
  };
  for (const auto [argument, parameter] : llvm::zip(stub.args(), parameters)) {
    demandPassable(argument);
    Type* type = argument.getType();
    const bool isImage = isHandle(type, "spirv.Image");
    const unsigned space = isImage               ? kGlobalSpace
                           : type->isPointerTy() ? type->getPointerAddressSpace()
                                                 : kPrivateSpace;
    lists["kernel_arg_addr_space"].push_back(
        llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(Type::getInt32Ty(context), space)));
    constexpr const char* kAccesses[] = {"read_only", "write_only", "read_write"};
    add("kernel_arg_access_qual",
        isImage ? kAccesses[llvm::cast<llvm::TargetExtType>(type)->int_params().back()] : "none");
    const std::string plain = typeNameOf(reader, parameter.type, argument.hasByValAttr());
    add("kernel_arg_type", spelled.size() == parameters.size() ? spelled[argument.getArgNo()] : llvm::StringRef(plain));
    add("kernel_arg_base_type", plain);
    add("kernel_arg_type_qual", space == kConstantSpace ? "const" : "");
    const llvm::StringRef name = parameter.name;
    add("kernel_arg_name", name.empty() ? "arg" + llvm::utostr(argument.getArgNo()) : name.str());
  }
  for (const auto& [name, list] : lists) stub.setMetadata(name, llvm::MDNode::get(context, list));
}

// The low half is the kind of component, and the high half their number.
llvm::MDNode* hintedType(llvm::IRBuilder<>& builder, uint32_t hint) {
  const std::array<Type*, 7> kinds{builder.getInt8Ty(),  builder.getInt16Ty(), builder.getInt32Ty(),
                                   builder.getInt64Ty(), builder.getHalfTy(),  builder.getFloatTy(),
                                   builder.getDoubleTy()};
  demand((hint & 0xffff) < kinds.size(), "the hinted type is unknown");
  Type* type = kinds[hint & 0xffff];
  if (hint >> 16 > 1) type = llvm::FixedVectorType::get(type, hint >> 16);
  return llvm::MDNode::get(builder.getContext(), {llvm::ConstantAsMetadata::get(llvm::PoisonValue::get(type)),
                                                  llvm::ConstantAsMetadata::get(builder.getInt32(1))});
}

void applyExecutionMode(Reader& reader, llvm::Function& stub, const Instruction& mode) {
  const auto attach = [&](const char* name, size_t count) {
    llvm::SmallVector<Metadata*> numbers;
    for (size_t index = 1; index <= count; ++index) {
      const uint64_t number = mode.op == Op::OpExecutionModeId ? reader.constant(mode.word(index)) : mode.word(index);
      demand(number != 0 && number <= UINT32_MAX, llvm::Twine(name) + " cannot be " + llvm::Twine(number));
      numbers.push_back(llvm::ConstantAsMetadata::get(reader.builder.getInt32(number)));
    }
    stub.setMetadata(name, llvm::MDNode::get(stub.getContext(), numbers));
  };
  using enum spv::ExecutionMode;
  switch (spv::ExecutionMode{mode.word(0)}) {
    case LocalSize:
    case LocalSizeId: return attach("reqd_work_group_size", 3);
    case LocalSizeHint:
    case LocalSizeHintId: return attach("work_group_size_hint", 3);
    case SubgroupSize: return attach("intel_reqd_sub_group_size", 1);
    case SubgroupsPerWorkgroup:
    case SubgroupsPerWorkgroupId: return attach("required_num_sub_groups", 1);
    case VecTypeHint: return stub.setMetadata("vec_type_hint", hintedType(reader.builder, mode.word(1)));
    case Initializer:
    case Finalizer: refuse("the device runs no initializer or finalizer, which only OpenCL 2.2 had");
    default: break;  // ContractionOff, as nothing is fused unless it asks to be; and hints
  }
}

// The frames of a finding leave out a call from a function of the same name.
llvm::DebugLoc describeAs(llvm::Function& stub, const llvm::Function& body) {
  llvm::DISubprogram* copy = llvm::MDNode::replaceWithDistinct(body.getSubprogram()->clone());
  copy->replaceRetainedNodes(llvm::MDTuple::get(stub.getContext(), {}));
  stub.setSubprogram(copy);
  return llvm::DILocation::get(stub.getContext(), copy->getLine(), 0, copy);
}

llvm::Function& declareStub(const EntryPoint& entry, llvm::Function& body) {
  demand(body.getReturnType()->isVoidTy(), "it returns a value");
  llvm::Module& module = *body.getParent();
  // LLVM's translator also exports the function behind a kernel, by the kernel's name.
  if (llvm::Function* namesake = module.getFunction(entry.name);
      namesake && !namesake->isDeclaration() && namesake->getCallingConv() != llvm::CallingConv::SPIR_KERNEL) {
    namesake->setName(entry.name + " body");
    namesake->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  demand(!entry.name.empty() && !entry.name.starts_with("llvm.") && !module.getNamedValue(entry.name),
         "its name is taken");
  // The host can pass a generic pointer only as a global one.
  llvm::SmallVector<Type*> types(body.getFunctionType()->params());
  llvm::replace(types, static_cast<Type*>(llvm::PointerType::get(module.getContext(), kGenericSpace)),
                static_cast<Type*>(llvm::PointerType::get(module.getContext(), kGlobalSpace)));
  llvm::Function* stub = llvm::Function::Create(llvm::FunctionType::get(body.getReturnType(), types, false),
                                                llvm::GlobalValue::ExternalLinkage, 0, entry.name, &module);
  stub->setAttributes(body.getAttributes());
  stub->setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  return *stub;
}

}  // namespace

llvm::Function& defineKernel(Reader& reader, const EntryPoint& entry, llvm::Function& body,
                             llvm::ArrayRef<KernelParameter> parameters) {
  llvm::Function& stub = declareStub(entry, body);
  describeArguments(reader, entry, stub, parameters);
  for (const Instruction& mode : reader.annotations.executionModesOf(entry.function))
    applyExecutionMode(reader, stub, mode);

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(stub.getContext(), "", &stub));
  builder.SetCurrentDebugLocation(describeAs(stub, body));
  llvm::SmallVector<llvm::Value*> arguments;
  for (const auto [given, taken] : llvm::zip(stub.args(), body.args()))
    arguments.push_back(builder.CreateAddrSpaceCast(&given, taken.getType()));
  callDirectly(builder, body, arguments);
  builder.CreateRetVoid();
  return stub;
}

}  // namespace weft::compiler::spirv
