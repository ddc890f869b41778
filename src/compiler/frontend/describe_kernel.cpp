#include "compiler/frontend/describe_kernel.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/Regex.h>

#include "abi/address_spaces.hpp"
#include "abi/image_view.hpp"
#include "abi/sampler_state.hpp"

namespace weft::compiler {
namespace {

llvm::StringRef argumentText(const llvm::Argument& argument, llvm::StringRef kind) {
  const llvm::MDNode* list = argument.getParent()->getMetadata(kind);
  return llvm::cast<llvm::MDString>(list->getOperand(argument.getArgNo()))->getString();
}

uint64_t integerAt(const llvm::MDNode& list, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(list.getOperand(index))->getZExtValue();
}

Size3 sizeAttribute(const llvm::Function& kernel, llvm::StringRef name) {
  const llvm::MDNode* list = kernel.getMetadata(name);
  return list ? Size3{integerAt(*list, 0), integerAt(*list, 1), integerAt(*list, 2)} : Size3{};
}

std::string hintedTypeName(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const unsigned bits = type->getScalarSizeInBits();
  std::string name;
  if (type->isFPOrFPVectorTy()) {
    name = bits == 16 ? "half" : bits == 32 ? "float" : "double";
  } else {
    name = integerAt(hint, 1) != 0 ? "" : "u";
    name += bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  }
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) name += llvm::utostr(vector->getNumElements());
  return name;
}

uint32_t numberAttribute(const llvm::Function& kernel, llvm::StringRef name) {
  const llvm::MDNode* list = kernel.getMetadata(name);
  return list ? integerAt(*list, 0) : 0;
}

std::string describeAttributes(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const std::string name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const Size3 size = sizeAttribute(kernel, name); size != Size3{})
      attributes.push_back(name + "(" + llvm::utostr(size[0]) + "," + llvm::utostr(size[1]) + "," +
                           llvm::utostr(size[2]) + ")");
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint"))
    attributes.push_back("vec_type_hint(" + hintedTypeName(*hint) + ")");
  if (const uint32_t size = numberAttribute(kernel, "intel_reqd_sub_group_size"))
    attributes.push_back("intel_reqd_sub_group_size(" + llvm::utostr(size) + ")");
  return llvm::join(attributes, " ");
}

cl_mem_object_type imageType(llvm::StringRef baseType) {
  return llvm::StringSwitch<cl_mem_object_type>(baseType)
      .StartsWith("image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY)
      .StartsWith("image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER)
      .StartsWith("image1d", CL_MEM_OBJECT_IMAGE1D)
      .StartsWith("image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY)
      .StartsWith("image2d", CL_MEM_OBJECT_IMAGE2D)
      .Default(CL_MEM_OBJECT_IMAGE3D);
}

void readQualifiers(const llvm::Argument& argument, ArgInfo& info) {
  switch (integerAt(*argument.getParent()->getMetadata("kernel_arg_addr_space"), argument.getArgNo())) {
    case kGlobalSpace: info.addressQualifier = CL_KERNEL_ARG_ADDRESS_GLOBAL; break;
    case kConstantSpace: info.addressQualifier = CL_KERNEL_ARG_ADDRESS_CONSTANT; break;
    case kLocalSpace: info.addressQualifier = CL_KERNEL_ARG_ADDRESS_LOCAL; break;
    default: break;
  }
  info.accessQualifier =
      llvm::StringSwitch<cl_kernel_arg_access_qualifier>(argumentText(argument, "kernel_arg_access_qual"))
          .Case("read_only", CL_KERNEL_ARG_ACCESS_READ_ONLY)
          .Case("write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
          .Case("read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE)
          .Default(CL_KERNEL_ARG_ACCESS_NONE);
  const llvm::StringRef qualifiers = argumentText(argument, "kernel_arg_type_qual");
  if (qualifiers.contains("const")) info.typeQualifier |= CL_KERNEL_ARG_TYPE_CONST;
  if (qualifiers.contains("restrict")) info.typeQualifier |= CL_KERNEL_ARG_TYPE_RESTRICT;
  if (qualifiers.contains("volatile")) info.typeQualifier |= CL_KERNEL_ARG_TYPE_VOLATILE;
}

struct Slot {
  ArgKind kind;
  uint64_t bytes;
  uint64_t alignment;
};

Slot slotFor(const llvm::Argument& argument) {
  const llvm::DataLayout& layout = argument.getParent()->getDataLayout();
  llvm::Type* type = argument.getType();
  if (const auto* handle = llvm::dyn_cast<llvm::TargetExtType>(type))
    return handle->getName() == "spirv.Sampler" ? Slot{ArgKind::Sampler, sizeof(SamplerState), alignof(SamplerState)}
                                                : Slot{ArgKind::Image, sizeof(ImageView), alignof(ImageView)};
  if (argument.hasByValAttr())
    return {ArgKind::Value, layout.getTypeAllocSize(argument.getParamByValType()),
            argument.getParamAlign().valueOrOne().value()};
  if (type->isPointerTy())
    return {type->getPointerAddressSpace() == kLocalSpace ? ArgKind::Local : ArgKind::Buffer, sizeof(void*),
            alignof(void*)};
  return {ArgKind::Value, layout.getTypeAllocSize(type), layout.getABITypeAlign(type).value()};
}

uint32_t saturate(uint64_t bytes) { return std::min<uint64_t>(bytes, UINT32_MAX); }

void describeArguments(const llvm::Function& kernel, KernelInfo& info) {
  for (const llvm::Argument& argument : kernel.args()) {
    const Slot slot = slotFor(argument);
    ArgInfo& arg = info.args.emplace_back();
    arg.kind = slot.kind;
    arg.offset = saturate(llvm::alignTo(uint64_t{info.argumentBytes}, slot.alignment));
    arg.size = saturate(slot.bytes);
    arg.typeName = argumentText(argument, "kernel_arg_type");
    arg.name = argumentText(argument, "kernel_arg_name");
    arg.plainTypeName = llvm::Regex(R"( __attribute__\(\(ext_vector_type\(([0-9]+)\)\)\))")
                            .sub("\\1", argumentText(argument, "kernel_arg_base_type"));
    if (slot.kind == ArgKind::Image) {
      const llvm::StringRef baseType = argumentText(argument, "kernel_arg_base_type");
      arg.imageType = imageType(baseType);
      arg.isDepthImage = baseType.contains("_depth");
    }
    readQualifiers(argument, arg);
    info.argumentBytes = saturate(uint64_t{arg.offset} + arg.size);
  }
}

// In the module's order, as placeLocalVariables lays them out.
uint64_t localBytes(const llvm::Module& module, const FunctionSummary& summary) {
  uint64_t bytes = 0;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (!summary.localVariables.contains(&variable)) continue;
    bytes = llvm::SaturatingAdd(bytes, llvm::offsetToAlignment(bytes, variable.getAlign().valueOrOne()),
                                module.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue());
  }
  return bytes;
}

}  // namespace

KernelInfo describeKernel(const llvm::Function& kernel, const FunctionSummary& summary) {
  KernelInfo info;
  info.name = kernel.getName();
  info.attributes = describeAttributes(kernel);
  describeArguments(kernel, info);
  info.requiredGroupSize = sizeAttribute(kernel, "reqd_work_group_size");
  info.localBytes = localBytes(*kernel.getParent(), summary);
  info.privateBytes = std::max(summary.privateBytes, summary.arrayBytes);
  info.instructions = summary.instructions;
  info.sharesWithinGroup = summary.synchronizes || summary.hasCollectives || summary.ordersAccesses ||
                           !summary.localVariables.empty() ||
                           llvm::any_of(info.args, [](const ArgInfo& arg) { return arg.kind == ArgKind::Local; });
  info.observesGroups = summary.observesGroups;
  info.printsOutput = summary.printsOutput;
  info.hasCollectives = summary.hasCollectives;
  info.allowsShortGroups = kernel.getFnAttribute("uniform-work-group-size").getValueAsString() != "true";
  info.requiredSubGroupSize = numberAttribute(kernel, "intel_reqd_sub_group_size");
  info.requiredSubGroups = numberAttribute(kernel, "required_num_sub_groups");
  return info;
}

}  // namespace weft::compiler
