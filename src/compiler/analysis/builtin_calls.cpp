#include "compiler/analysis/builtin_calls.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kEitherSign = "weft-either-sign";

constexpr std::pair<StringLiteral, uint64_t> kScalarBytes[] = {{"char", 1},  {"short", 2}, {"half", 2},  {"int", 4},
                                                               {"float", 4}, {"long", 8},  {"double", 8}};

// From text such as "unsigned char vector[3] const AS1*" or "ocl_image2d_array_ro".
ParameterType readType(StringRef text) {
  if (text.consume_front("ocl_image"))
    return {.imageDimensions = static_cast<unsigned>(text.front() - '0'), .isImageArray = text.contains("_array")};
  if (!text.ends_with("*"))
    return {.isSampler = text == "ocl_sampler",
            .isMemoryOrder = text == "memory_order",
            .isMemoryScope = text == "memory_scope",
            .isUnsigned = text.starts_with("unsigned")};
  if (text.contains("_Atomic")) return {.isAtomic = true};
  text.consume_front("unsigned ");
  const auto* scalar = find_if(kScalarBytes, [&](const auto& known) { return text.starts_with(known.first); });
  if (scalar == std::end(kScalarBytes)) return {};
  uint64_t components = 1;
  text.split('[').second.consumeInteger(10, components);
  return {.pointeeBytes = scalar->second * bit_ceil(components)};
}

}  // namespace

StringRef nameInSymbol(StringRef symbol) {
  if (size_t length = 0; symbol.consume_front("_Z") && !symbol.consumeInteger(10, length))
    return symbol.take_front(length);
  return symbol == StringRef(builtinNamed(symbol).symbol) ? symbol : "";
}

StringRef builtinName(const Value& callOrFunction) {
  const auto* call = dyn_cast<CallInst>(&callOrFunction);
  const Function* function = call ? call->getCalledFunction() : dyn_cast<Function>(&callOrFunction);
  if (!function || !function->isDeclaration() || function->isIntrinsic()) return {};
  return nameInSymbol(function->getName());
}

SmallVector<ParameterType, 4> parameterTypes(const Function& builtin) {
  const std::string signature = demangle(builtin.getName());
  SmallVector<ParameterType, 4> types;
  for (const StringRef text : split(StringRef(signature).split('(').second.drop_back(), ", "))
    types.push_back(readType(text));
  return types;
}

std::string plainParametersOf(StringRef symbol) {
  const std::string signature = demangle(symbol);
  std::string parameters = StringRef(signature).split('(').second.drop_back().str();
  for (const char* qualifier : {" const", " volatile", " _Atomic"}) parameters = join(split(parameters, qualifier), "");
  return parameters;
}

void markEitherSign(CallInst& imageCall) { imageCall.addFnAttr(Attribute::get(imageCall.getContext(), kEitherSign)); }
bool suitsEitherSign(const CallInst& imageCall) { return imageCall.hasFnAttr(kEitherSign); }

std::string overloadForPrivateMemory(const Function& builtin) {
  constexpr StringLiteral kSpace = "U3AS";  // and a digit
  std::string symbol = builtin.getName().str();
  if (const size_t space = symbol.find(kSpace); space != std::string::npos) symbol.erase(space, kSpace.size() + 1);
  return symbol;
}

}  // namespace weft::compiler
