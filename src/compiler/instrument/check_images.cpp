#include "compiler/instrument/check_images.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "abi/image_view.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using check::Fault;

// A linear filter this close to an edge texel's centre gives the texel beyond no weight on any GPU.
constexpr float kFilterMargin = 0.5F - 1.0F / 256;

Value* boundWord(IRBuilderBase& builder, Value* descriptor) {
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction("__weft_bound_word", builder.getInt32Ty(), descriptor->getType()), descriptor);
}

class ImageChecker {
 public:
  ImageChecker(CheckEmitter& emitter, const ImageCall& image)
      : emitter_(emitter),
        image_(image),
        site_(emitter.tables().sites[image.site]),
        builder_(image.call),
        view_(image.call->getArgOperand(0)),
        sampler_(image.samplerWord(builder_)) {}

  void run() {
    if (emitter_.checks(Fault::ImageType)) reportIf(hasOtherType(), Problem::ImageType);
    if (emitter_.checks(Fault::Sampler) && image_.hasSampler) checkSampler();
    if (emitter_.checks(Fault::ImageBounds)) checkBounds();
  }

 private:
  Value* is(Value* value, uint32_t constant) { return builder_.CreateICmpEQ(value, builder_.getInt32(constant)); }
  Value* samplerHas(uint32_t bit) { return builder_.CreateIsNotNull(builder_.CreateAnd(sampler_, bit)); }
  void reportIf(Value* condition, Problem problem) {
    emitter_.reportIf(builder_, condition, problem, image_.site, {image_.object});
  }

  Value* field(Type* type, Value* record, size_t offset) {
    return builder_.CreateLoad(type, builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), record, offset));
  }

  Value* addressing(unsigned axis) {
    Value* word =
        axis == 0 ? sampler_ : builder_.CreateXor(sampler_, builder_.CreateLShr(sampler_, axis * kSamplerAxisShift));
    return builder_.CreateAnd(word, kSamplerAddressMask);
  }

  Value* coordinate(unsigned axis) {
    return image_.axes == 1 ? image_.coordinates() : builder_.CreateExtractElement(image_.coordinates(), axis);
  }

  Value* formatField(unsigned shift, uint32_t mask) {
    return builder_.CreateAnd(builder_.CreateLShr(boundWord(builder_, view_), shift), mask);
  }

  // From the channels and their bits, so it gives 5 for the format 10-10-10-2, whose texels have 4 bytes.
  Value* roughTexelBytes() {
    Value* bits = builder_.CreateMul(formatField(kImageChannelsShift, 7), formatField(kImageBitsShift, 63));
    return builder_.CreateLShr(builder_.CreateAdd(bits, builder_.getInt32(7)), 3);
  }

  Value* hasOtherType() {
    if (site_.imageForm == 'w') return builder_.CreateICmpUGE(roughTexelBytes(), builder_.getInt32(8));
    Value* encoding = formatField(kImageEncodingShift, 7);
    Value* isInteger = builder_.CreateOr(is(encoding, kSint), is(encoding, kUint));
    if (!takesReals())
      return builder_.CreateNot(suitsEitherSign(*image_.call) ? isInteger
                                                              : is(encoding, site_.imageForm == 'i' ? kSint : kUint));
    return site_.imageForm == 'h' ? builder_.CreateOr(isInteger, is(formatField(kImageBitsShift, 63), 32)) : isInteger;
  }

  bool takesReals() const { return site_.imageForm == 'f' || site_.imageForm == 'h'; }

  void checkSampler() {
    if (!takesReals())
      reportIf(samplerHas(kSamplerLinear), Problem::LinearIntegerRead);
    else if (!site_.realCoordinates)
      reportIf(samplerHas(kSamplerLinear), Problem::LinearIntegerCoordinates);
    if (!site_.realCoordinates) reportIf(samplerHas(kSamplerNormalized), Problem::NormalizedIntegerCoordinates);
    // A sampler object cannot be made like this, and a literal has one mode for all axes.
    Value* repeats =
        builder_.CreateOr(is(addressing(0), kSamplerAddressRepeat), is(addressing(0), kSamplerAddressMirror));
    reportIf(builder_.CreateAnd(repeats, builder_.CreateNot(samplerHas(kSamplerNormalized))),
             Problem::UnnormalizedRepeat);
  }

  Value* isInside(Value* level, unsigned axis) {
    Value* at = coordinate(axis);
    if (!site_.realCoordinates)
      return builder_.CreateICmpULT(at,
                                    field(at->getType(), level, offsetof(ImageLevel, size) + axis * sizeof(int32_t)));
    Value* extent = field(at->getType(), level, offsetof(ImageLevel, extent) + axis * sizeof(float));
    at = builder_.CreateSelect(samplerHas(kSamplerNormalized), builder_.CreateFMul(at, extent), at);
    Value* margin = builder_.CreateSelect(samplerHas(kSamplerLinear), ConstantFP::get(at->getType(), kFilterMargin),
                                          ConstantFP::getZero(at->getType()));
    return builder_.CreateAnd(builder_.CreateFCmpOGE(at, margin),
                              builder_.CreateFCmpOLT(at, builder_.CreateFSub(extent, margin)));
  }

  // A block is clamped and clipped, but rightly only if each texel is a word.
  Value* isWordDefined() {
    Value* width = field(builder_.getInt32Ty(), view_, offsetof(ImageView, base) + offsetof(ImageLevel, size));
    Value* bytes = roughTexelBytes();
    return builder_.CreateOr(builder_.CreateICmpUGE(bytes, builder_.getInt32(4)),
                             builder_.CreateICmpULT(coordinate(0), builder_.CreateMul(width, bytes)));
  }

  Value* isTexelDefined(Value* lod) {
    Value* level = builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), view_, offsetof(ImageView, base));
    Value* inside = builder_.getTrue();
    if (site_.writes && site_.hasLod) {
      inside = builder_.CreateICmpULT(lod, field(lod->getType(), view_, offsetof(ImageView, levelCount)));
      level = builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), sizeof(ImageLevel)),
                                 field(view_->getType(), view_, offsetof(ImageView, levels)),
                                 builder_.CreateSelect(inside, lod, builder_.getInt32(0)));
    }
    // A read's layer is clamped, whatever the sampler.
    for (unsigned axis = 0; axis < (site_.writes ? image_.axes : image_.dimensions); ++axis) {
      Value* isAddressed = builder_.CreateNot(is(addressing(axis), kSamplerAddressNone));
      inside = builder_.CreateAnd(inside, builder_.CreateOr(isAddressed, isInside(level, axis)));
    }
    return inside;
  }

  void checkBounds() {
    Value* lod = site_.writes ? image_.writtenLevel() : builder_.getInt32(0);
    enterRareBranch(builder_, builder_.CreateNot(site_.imageForm == 'w' ? isWordDefined() : isTexelDefined(lod)));
    emitter_.report(builder_, builder_.getInt32(image_.site),
                    builder_.getInt32(static_cast<uint32_t>(Problem::OutsideImage)),
                    {image_.object, pair(coordinateBits(0), coordinateBits(1)), pair(coordinateBits(2), lod)});
  }

  Value* coordinateBits(unsigned axis) {
    return axis < image_.axes ? builder_.CreateBitCast(coordinate(axis), builder_.getInt32Ty()) : builder_.getInt32(0);
  }

  Value* pair(Value* low, Value* high) {
    return builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(high, builder_.getInt64Ty()), 32),
                             builder_.CreateZExt(low, builder_.getInt64Ty()));
  }

  CheckEmitter& emitter_;
  const ImageCall& image_;
  const CheckSite site_;
  IRBuilder<> builder_;
  Value* view_;
  Value* sampler_;
};

}  // namespace

Value* ImageCall::writtenLevel() const {
  return call->arg_size() == 4 ? call->getArgOperand(2) : ConstantInt::get(Type::getInt32Ty(call->getContext()), 0);
}

Value* ImageCall::samplerWord(IRBuilderBase& builder) const {
  return hasSampler ? boundWord(builder, call->getArgOperand(1)) : builder.getInt32(kSamplerNearest);
}

std::vector<ImageCall> findImageCalls(CheckEmitter& emitter, PointerOrigins& origins) {
  std::vector<ImageCall> calls;
  for (Instruction& instruction : instructions(emitter.entry())) {
    const BuiltinInfo& builtin = builtinOf(instruction);
    const bool writes = builtin.id == Builtin::WriteImage;
    if (!writes && builtin.id != Builtin::ReadImage) continue;
    auto& call = cast<CallInst>(instruction);
    const SmallVector<ParameterType, 4> types = parameterTypes(*call.getCalledFunction());
    const unsigned dimensions = types[0].imageDimensions;
    const Provenance provenance = origins.of(call.getArgOperand(0));
    const SmallVector<uint32_t> objects = origins.possibleObjects(provenance);
    for (const uint32_t object : objects) emitter.tables().objects[object].mayBeWritten |= writes;

    ImageCall image{&call, provenance.object, 0, dimensions, dimensions + types[0].isImageArray, types[1].isSampler};
    image.site = emitter.addSite(call, {.kind = CheckSite::Image,
                                        .reads = !writes,
                                        .writes = writes,
                                        .imageForm = builtinName(call)[builtin.name.find('*')],
                                        .realCoordinates = image.coordinates()->getType()->isFPOrFPVectorTy(),
                                        .hasLod = call.arg_size() > 3,
                                        .objects = {objects.begin(), objects.end()}});
    calls.push_back(image);
  }
  return calls;
}

void watchImageFences(CheckEmitter& emitter, ArrayRef<ImageCall> calls) {
  if (none_of(calls, [](const ImageCall& image) { return image.color(); })) return;
  for (Instruction& instruction : instructions(emitter.entry())) {
    using enum Builtin;
    if (!is_contained({Fence, ReadFence, WriteFence, ScopedFence, SubGroupBarrier}, builtinOf(instruction).id))
      continue;
    IRBuilder<> builder(&instruction);
    emitter.call(builder, kCheckImageFence, builder.getVoidTy(), 0, instruction.getOperand(0));
  }
}

void checkImageCall(CheckEmitter& emitter, const ImageCall& image) { ImageChecker(emitter, image).run(); }

}  // namespace weft::compiler
