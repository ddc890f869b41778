#include "compiler/spirv/library.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/passes/builtin_library.hpp"
#include "compiler/spirv/instruction.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Type;

std::string scalarNameOf(const Type* type) {
  if (type->isFloatingPointTy()) return type->isHalfTy() ? "half" : type->isFloatTy() ? "float" : "double";
  if (!type->isIntegerTy()) return type->isPointerTy() ? "pointer" : "struct";
  switch (const unsigned bits = type->getIntegerBitWidth()) {
    case 1: return "bool";
    case 8: return "char";
    case 16: return "short";
    case 32: return "int";
    case 64: return "long";
    default: return "int" + llvm::utostr(bits) + "_t";
  }
}

std::string demangledNameOf(const Type* type, Sign sign) {
  if (const auto* handle = llvm::dyn_cast<llvm::TargetExtType>(type)) {
    if (handle->getName() != "spirv.Image") return handle->getName() == "spirv.Event" ? "ocl_event" : "ocl_sampler";
    return "ocl_" + imageNameOf(*handle) + std::array{"_ro", "_wo", "_rw"}[handle->int_params().back()];
  }
  std::string name = type->isIntOrIntVectorTy() && sign == Sign::Unsigned ? "unsigned " : "";
  name += scalarNameOf(type->getScalarType());
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    name += " vector[" + llvm::utostr(vector->getNumElements()) + "]";
  return name;
}

// Clang's declarations say as much, and some passes ask before the library is linked.
void describeEffects(llvm::Function& function, const BuiltinInfo& builtin) {
  using enum Builtin;
  function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function.setConvergent();
  function.setDoesNotThrow();
  const bool takesPointer =
      llvm::any_of(function.getFunctionType()->params(), [](Type* type) { return type->isPointerTy(); });
  const bool interacts = builtin.has(BuiltinInfo::kSynchronizes | BuiltinInfo::kUsesSubGroups);
  if (takesPointer || interacts || function.getReturnType()->isVoidTy() || builtin.id == SamplerLiteral) return;
  function.setWillReturn();
  if (builtin.id == ReadImage)
    function.setOnlyReadsMemory();
  else
    function.setDoesNotAccessMemory();
}

}  // namespace

std::string openClNameOf(const Type* type, Sign sign) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return (type->isIntOrIntVectorTy() && sign == Sign::Unsigned ? "u" : "") + scalarNameOf(type->getScalarType()) +
         (vector ? llvm::utostr(vector->getNumElements()) : "");
}

std::string imageNameOf(const llvm::TargetExtType& image) {
  const spv::Dim dimensions{image.getIntParameter(0)};
  if (dimensions == spv::Dim::Buffer) return "image1d_buffer";
  return "image" + llvm::utostr(image.getIntParameter(0) + 1) + "d" + (image.getIntParameter(2) != 0 ? "_array" : "") +
         (image.getIntParameter(1) != 0 ? "_depth" : "");
}

const char* roundingSuffixOf(uint32_t mode) {
  constexpr const char* kSuffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  demand(mode < std::size(kSuffixes), "the rounding mode is unknown");
  return kSuffixes[mode];
}

Argument::Argument(llvm::Value* value, Sign sign) : value(value), type(demangledNameOf(value->getType(), sign)) {}

Argument Argument::pointer(llvm::Value* address, const Type* pointee, Sign sign) {
  const unsigned space = address->getType()->getPointerAddressSpace();
  return {address, demangledNameOf(pointee, sign) + (space == kPrivateSpace ? "" : " AS" + llvm::utostr(space)) + "*"};
}

llvm::StringMap<Library::Overload>& Library::overloadsOf(llvm::StringRef name) {
  const auto [known, isNew] = overloads_.try_emplace(name);
  if (isNew)
    for (const llvm::StringRef symbol : symbolsOfBuiltin(name)) known->second[plainParametersOf(symbol)] = {symbol};
  return known->second;
}

llvm::CallInst* Library::call(const llvm::Twine& name, llvm::ArrayRef<Argument> arguments) {
  const std::string function = name.str();
  const std::string types = llvm::join(llvm::map_range(arguments, std::mem_fn(&Argument::type)), ", ");
  llvm::StringMap<Overload>& overloads = overloadsOf(function);
  const auto found = overloads.find(types);
  demand(found != overloads.end(), "OpenCL has no " + name + "(" + types + ")");
  Overload& overload = found->second;
  const BuiltinInfo& builtin = builtinNamed(function);
  // In the library, an event is a pointer already.
  if (!overload.result)
    overload.result = builtin.id == Builtin::AsyncCopy ? arguments.back().value->getType()
                                                       : resultTypeOfBuiltin(overload.symbol, module_.getContext());
  return emit(builtin, overload.symbol, overload.result,
              llvm::to_vector(llvm::map_range(arguments, std::mem_fn(&Argument::value))));
}

llvm::CallInst* Library::call(const BuiltinInfo& builtin, Type* result, llvm::ArrayRef<llvm::Value*> arguments) {
  return emit(builtin, builtin.symbol, result, arguments);
}

llvm::CallInst* Library::emit(const BuiltinInfo& builtin, llvm::StringRef symbol, Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments) {
  const bool isVariadic = builtin.id == Builtin::Printf;
  llvm::SmallVector<Type*> parameters;
  for (const llvm::Value* argument : isVariadic ? arguments.take_front() : arguments)
    parameters.push_back(argument->getType());
  auto* type = llvm::FunctionType::get(result, parameters, isVariadic);
  if (!module_.getNamedValue(symbol))
    describeEffects(*llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, 0, symbol, &module_), builtin);
  llvm::Function* function = module_.getFunction(symbol);
  demand(function && function->getFunctionType() == type, "the module has another " + symbol + " than OpenCL's");
  llvm::CallInst* call = builder_.CreateCall(function, arguments);
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return call;
}

}  // namespace weft::compiler::spirv
