// Reads, writes and queries of images.
#include <CL/cl.h>
#include <llvm/Analysis/ValueTracking.h>

#include "abi/descriptor_words.h"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;
using Mask = spv::ImageOperandsMask;

struct Image {
  explicit Image(Value* handle) : handle(handle) {
    demand(isHandle(handle->getType(), "spirv.Image"), "its operand is no image");
    const auto* type = llvm::cast<llvm::TargetExtType>(handle->getType());
    dimensions = spv::Dim{type->getIntParameter(0)} == spv::Dim::Buffer ? 1 : type->getIntParameter(0) + 1;
    isDepth = type->getIntParameter(1) != 0;
    isArray = type->getIntParameter(2) != 0;
    isReadOnly = spv::AccessQualifier{type->int_params().back()} == spv::AccessQualifier::ReadOnly;
  }

  Value* handle;
  unsigned dimensions = 0;
  bool isDepth = false;
  bool isArray = false;
  bool isReadOnly = false;
};

// The optional operands, which follow in the order of their bits.
struct ImageOperands {
  ImageOperands(const Operation& operation, size_t index) {
    if (index == operation.size()) return;
    mask = operation.word(index);
    // The last of these is a hint.
    const Mask known = Mask::Lod | Mask::Grad | Mask::SignExtend | Mask::ZeroExtend | Mask::Nontemporal;
    demand((mask & ~static_cast<uint32_t>(known)) == 0, "OpenCL has no such image operand");
    if (has(Mask::Lod)) level = operation.value(++index);
    if (has(Mask::Grad)) gradients = {operation.reals(index + 1), operation.reals(index + 2)};
    // Every read through a sampler names a level, so a constant level of 0 counts as none.
    if (const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(level); constant && constant->isZeroValue())
      level = nullptr;
  }

  bool has(Mask bit) const { return (mask & static_cast<uint32_t>(bit)) != 0; }

  uint32_t mask = 0;
  Value* level = nullptr;
  llvm::SmallVector<Value*, 2> gradients;
};

// OpenCL C has ints and floats, and passes three of them as four.
Argument coordinates(llvm::IRBuilder<>& builder, Value* given, unsigned count) {
  const bool isReal = given->getType()->isFPOrFPVectorTy();
  demand(isReal || given->getType()->isIntOrIntVectorTy(), "a coordinate is no number");
  demand(componentsOf(given->getType()) >= count, "it has too few coordinates");
  Type* type = given->getType()->getWithNewType(isReal ? builder.getFloatTy() : builder.getInt32Ty());
  given = builder.CreateCast(llvm::CastInst::getCastOpcode(given, true, type, true), given, type);
  const unsigned length = llvm::bit_ceil(count);
  if (componentsOf(type) == length) return {given, Sign::Signed};
  llvm::SmallVector<Value*> components = splitVector(builder, given);
  components.resize(length, llvm::Constant::getNullValue(type->getScalarType()));
  return {joinVector(builder, components), Sign::Signed};
}

Argument texelAt(const Operation& operation, const Image& image) {
  return coordinates(operation.builder, operation.value(1), image.dimensions + image.isArray);
}

Value* realLevel(llvm::IRBuilder<>& builder, Value* level) {
  level = coordinates(builder, level, 1).value;
  return level->getType()->isFloatTy() ? level : builder.CreateSIToFP(level, builder.getFloatTy());
}

// The library converts integers by the image's format. Only the checker minds the function's name.
Value* callForColor(const Operation& operation, const char* verb, Type* color, const ImageOperands& operands,
                    llvm::ArrayRef<Argument> arguments) {
  const char* form = color->isIntOrIntVectorTy()          ? (operands.has(Mask::SignExtend) ? "i" : "ui")
                     : color->getScalarType()->isHalfTy() ? "h"
                                                          : "f";
  llvm::CallInst* call = operation.call(llvm::Twine(verb) + form, arguments);
  if (!operands.has(Mask::SignExtend | Mask::ZeroExtend)) markEitherSign(*call);
  return call;
}

// The library has halves only for colours of the first level.
Type* libraryColor(Type* color, const Image& image, bool hasLevel) {
  llvm::LLVMContext& context = color->getContext();
  demand(color->isIntOrIntVectorTy() || color->isFPOrFPVectorTy(), "a colour is no number");
  Type* channel = color->isIntOrIntVectorTy() ? Type::getInt32Ty(context) : Type::getFloatTy(context);
  if (color->getScalarType()->isHalfTy() && !hasLevel && !image.isDepth) channel = color->getScalarType();
  return image.isDepth ? channel : llvm::FixedVectorType::get(channel, 4);
}

Value* convertColor(llvm::IRBuilder<>& builder, Value* color, Type* type, bool isSigned) {
  if (color->getType() == type) return color;
  llvm::SmallVector<Value*> channels = splitVector(builder, color);
  channels.resize(componentsOf(type), channels.front());
  color = joinVector(builder, channels);
  return builder.CreateCast(llvm::CastInst::getCastOpcode(color, isSigned, type, isSigned), color, type);
}

Value* readColor(const Operation& operation, const Image& image, const ImageOperands& operands,
                 llvm::ArrayRef<Argument> arguments) {
  Type* color = libraryColor(operation.type, image, /*hasLevel=*/arguments.size() > 3);
  return convertColor(operation.builder, callForColor(operation, "read_image", color, operands, arguments),
                      operation.type, operands.has(Mask::SignExtend));
}

// The size along each axis, and then the number of layers. A null `level` means level 0.
llvm::SmallVector<Value*> sizesOf(const Operation& operation, const Image& image, Value* level) {
  llvm::IRBuilder<>& builder = operation.builder;
  constexpr const char* kQueries[] = {"get_image_width", "get_image_height", "get_image_depth"};
  llvm::SmallVector<Value*> sizes;
  for (const char* query : llvm::ArrayRef(kQueries).take_front(image.dimensions)) {
    Value* size = operation.call(query, {image.handle});
    if (level)
      size = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax,
                                           builder.CreateLShr(size, builder.CreateAnd(level, 31)), builder.getInt32(1));
    sizes.push_back(size);
  }
  if (image.isArray)
    sizes.push_back(builder.CreateTrunc(operation.call("get_image_array_size", {image.handle}), builder.getInt32Ty()));
  return sizes;
}

Value* integerLevel(llvm::IRBuilder<>& builder, Value* level) {
  demand(level->getType()->isIntegerTy(), "the level is no integer");
  return builder.CreateSExtOrTrunc(level, builder.getInt32Ty());
}

// OpenCL C reaches a later level only through a sampler, with normalized coordinates.
Value* readFromLevel(const Operation& operation, const Image& image, const ImageOperands& operands) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* real = builder.getFloatTy();
  const llvm::SmallVector<Value*> sizes = sizesOf(operation, image, integerLevel(builder, operands.level));
  operation.integers(1);
  llvm::SmallVector<Value*> centre = splitVector(builder, texelAt(operation, image).value);
  for (auto [axis, at] : llvm::enumerate(centre)) {
    at = builder.CreateSIToFP(at, real);
    if (axis < image.dimensions)
      at = builder.CreateFDiv(builder.CreateFAdd(at, llvm::ConstantFP::get(real, 0.5)),
                              builder.CreateSIToFP(sizes[axis], real));
  }
  Value* sampler = operation.reader.library.call(
      builtinNamed(symbolOf(Builtin::SamplerLiteral)), llvm::TargetExtType::get(builder.getContext(), "spirv.Sampler"),
      builder.getInt32(kSamplerNormalized | kSamplerAddressEdge | kSamplerNearest));
  return readColor(operation, image, operands,
                   {image.handle, sampler, joinVector(builder, centre), realLevel(builder, operands.level)});
}

Value* read(const Operation& operation) {
  const Image image(operation.value(0));
  const ImageOperands operands(operation, 2);
  if (operands.level) return readFromLevel(operation, image, operands);
  return readColor(operation, image, operands, {image.handle, texelAt(operation, image)});
}

// The checker must see which argument of the kernel an image is, so the pair is undone where that is possible.
Value* partOfPair(llvm::IRBuilder<>& builder, Value* pair, unsigned index) {
  demand(pair->getType()->isStructTy() && pair->getType()->getStructNumElements() == 2,
         "its operand is no sampled image");
  Value* part = llvm::FindInsertedValue(pair, index);
  return part ? part : builder.CreateExtractValue(pair, index);
}

Value* sample(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  const Image image(partOfPair(builder, operation.value(0), 0));
  const ImageOperands operands(operation, 2);
  llvm::SmallVector<Argument> arguments{image.handle, partOfPair(builder, operation.value(0), 1),
                                        texelAt(operation, image)};
  for (Value* gradient : operands.gradients) arguments.push_back(coordinates(builder, gradient, image.dimensions));
  if (operands.level)
    arguments.emplace_back(realLevel(builder, operands.level));
  else if (!image.isReadOnly && operands.gradients.empty())
    arguments.emplace_back(llvm::ConstantFP::getZero(builder.getFloatTy()));
  return readColor(operation, image, operands, arguments);
}

Value* write(const Operation& operation) {
  const Image image(operation.value(0));
  const ImageOperands operands(operation, 3);
  const bool isSigned = operands.has(Mask::SignExtend);
  Value* color = operation.value(2);
  color = convertColor(operation.builder, color, libraryColor(color->getType(), image, operands.level != nullptr),
                       isSigned);
  llvm::SmallVector<Argument> arguments{image.handle, texelAt(operation, image)};
  if (operands.level) arguments.emplace_back(integerLevel(operation.builder, operands.level), Sign::Signed);
  arguments.emplace_back(color, isSigned ? Sign::Signed : Sign::Unsigned);
  return callForColor(operation, "write_image", color->getType(), operands, arguments);
}

Value* asResult(const Operation& operation, llvm::SmallVector<Value*> numbers) {
  demand(operation.type->isIntOrIntVectorTy(), "its result type is no integer");
  numbers.resize(componentsOf(operation.type), operation.builder.getInt32(0));
  return operation.builder.CreateZExtOrTrunc(joinVector(operation.builder, numbers), operation.type);
}

Value* querySize(const Operation& operation) {
  Value* level = operation.op == Op::OpImageQuerySizeLod ? operation.integer(1, 32) : nullptr;
  return asResult(operation, sizesOf(operation, Image(operation.value(0)),
                                     level == operation.builder.getInt32(0) ? nullptr : level));
}

// SPIR-V numbers the answers from 0. The rule's code is OpenCL's constant for the first of them.
Value* query(const Operation& operation) {
  Value* answer = operation.call(operation.rule.name, {operation.value(0)});
  return asResult(operation, {operation.builder.CreateSub(answer, operation.builder.getInt32(operation.rule.code))});
}

using enum Op;

constexpr Rule kRules[] = {
    {OpImageRead, read},
    {OpImageSampleExplicitLod, sample},
    {OpImageWrite, write},
    {OpImageQuerySize, querySize},
    {OpImageQuerySizeLod, querySize},
    {OpImageQueryFormat, query, CL_SNORM_INT8, "get_image_channel_data_type"},
    {OpImageQueryOrder, query, CL_R, "get_image_channel_order"},
    {OpImageQueryLevels, query, 0, "get_image_num_mip_levels"},
};

}  // namespace

llvm::ArrayRef<Rule> imageRules() { return kRules; }

}  // namespace weft::compiler::spirv
