#include "compiler/instrument/watch_images.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

void stage(CheckEmitter& emitter, IRBuilderBase& builder, size_t offset, Value* value) {
  builder.CreateAlignedStore(value, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), emitter.staging(), offset),
                             Align(1));
}

}  // namespace

void watchImageRead(CheckEmitter& emitter, UnsetValues& values, const ImageCall& image) {
  IRBuilder<> builder(image.call);
  const auto tellRuntime = [&] {
    stage(emitter, builder, offsetof(ImageOperands, coordinates), image.coordinates());
    return emitter.call(builder, kCheckImageRead, builder.getInt32Ty(), image.site,
                        {image.object, image.samplerWord(builder), emitter.staging()});
  };
  Value* components = rarely(builder, emitter.isWatched(builder, image.site), tellRuntime, builder.getInt32(0));
  if (!emitter.checksAny(check::kShadowedKinds)) return;
  Type* type = shadowType(image.call->getType());
  Value* unset = builder.CreateIsNotNull(
      type->isVectorTy()
          ? builder.CreateAnd(builder.CreateVectorSplat(4, components),
                              ConstantDataVector::get(builder.getContext(), ArrayRef<uint32_t>{1, 2, 4, 8}))
          : builder.CreateAnd(components, 1));
  values.addSource(*image.call,
                   {builder.CreateSExt(unset, type),
                    makeOrigin(builder, image.site, image.object, builder.getInt64(UnsetOrigin::kNoOffset))});
}

// Only the runtime knows which components the image keeps.
void watchImageWrite(CheckEmitter& emitter, UnsetValues& values, const ImageCall& image) {
  const Shadow color = values.of(image.color());
  IRBuilder<> builder(image.call);
  enterRareBranch(builder, builder.CreateOr(emitter.isWatched(builder, image.site), anyBit(builder, color.unset)));
  stage(emitter, builder, offsetof(ImageOperands, coordinates), image.coordinates());
  Type* words = color.unset->getType()->getWithNewBitWidth(32);  // halves are widened
  stage(emitter, builder, offsetof(ImageOperands, color),
        builder.CreateZExt(builder.CreateBitCast(image.color(), color.unset->getType()), words));
  stage(emitter, builder, offsetof(ImageOperands, unsetBits), builder.CreateZExt(color.unset, words));
  stage(emitter, builder, offsetof(ImageOperands, unsetOrigin), color.origin);
  emitter.call(builder, kCheckImageWrite, builder.getVoidTy(), image.site,
               {image.object, image.writtenLevel(), emitter.staging()});
}

void requireCoordinates(CheckEmitter& emitter, UnsetValues& values, const ImageCall& image) {
  if (!values.mayBeUnset(image.coordinates())) return;
  const Shadow shadow = values.of(image.coordinates());
  IRBuilder<> builder(image.call);
  Value* used = image.axes == 3 ? builder.CreateShuffleVector(shadow.unset, {0, 1, 2}) : shadow.unset;
  emitter.reportIf(builder, anyBit(builder, used), Problem::UnsetCoordinate, image.site, {image.object, shadow.origin});
}

}  // namespace weft::compiler
