#include "compiler/target/half_builder.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr unsigned kFloatFractionBits = 23;
constexpr unsigned kDroppedBits = 13;
constexpr uint32_t kBiasDifference = (127 - 15) << kFloatFractionBits;
constexpr uint32_t kFloatInfinity = 0x7f800000;
constexpr uint32_t kHalfSign = 0x8000;
constexpr uint32_t kHalfInfinity = 0x7c00;
constexpr uint32_t kHalfQuietNan = 0x7e00;
constexpr uint32_t kHalfFraction = 0x3ff;
constexpr double kLeastNormalHalf = 0x1p-14;

}  // namespace

Value* HalfBuilder::bitsOf(Value* floats) {
  return CreateBitCast(floats, floats->getType()->getWithNewType(getInt32Ty()));
}

Value* HalfBuilder::fromBits(Value* bits) { return CreateBitCast(bits, floatsLike(bits)); }

// No step makes a denormal float, which would be slow, or zero under -cl-denorms-are-zero.
Value* HalfBuilder::widen(Value* halves) {
  Type* floats = floatsLike(halves);
  if (cpuConverts_ || isa<Constant>(halves)) return CreateFPExt(halves, floats);
  Type* words = floats->getWithNewType(getInt32Ty());
  const auto word = [&](uint32_t value) { return ConstantInt::get(words, value); };
  Value* bits = CreateZExt(CreateBitCast(halves, floats->getWithNewType(getInt16Ty())), words);
  Value* magnitude = CreateAnd(bits, kHalfSign - 1);
  Value* subnormal = bitsOf(CreateFMul(CreateSIToFP(magnitude, floats), ConstantFP::get(floats, 0x1p-24)));
  Value* normal = CreateAdd(CreateShl(magnitude, kDroppedBits), word(kBiasDifference));
  Value* isSpecial = CreateICmpSGT(magnitude, word(kHalfInfinity - 1));
  normal = CreateOr(normal, CreateSelect(isSpecial, word(kFloatInfinity), word(0)));
  Value* positive = CreateSelect(CreateICmpSGT(magnitude, word(kHalfFraction)), normal, subnormal);
  return fromBits(CreateOr(positive, CreateShl(CreateXor(bits, magnitude), 16)));
}

Value* HalfBuilder::narrow(Value* floats) {
  Type* halves = floats->getType()->getWithNewType(getHalfTy());
  if (cpuConverts_) return CreateFPTrunc(floats, halves);
  const auto real = [&](double value) { return ConstantFP::get(floats->getType(), value); };
  Value* magnitude = magnitudeOf(floats);
  Value* bits = bitsOf(magnitude);
  const auto word = [&](uint32_t value) { return ConstantInt::get(bits->getType(), value); };
  // Floats just above 0.5 are as far apart as subnormal halves, so the addition does the rounding.
  Value* subnormal = CreateSub(bitsOf(CreateFAdd(magnitude, real(0.5))), bitsOf(real(0.5)));
  Value* kept = CreateLShr(bits, kDroppedBits);
  Value* nudge = CreateAdd(CreateAnd(kept, 1), word((1U << (kDroppedBits - 1)) - 1 - kBiasDifference));
  Value* normal =
      CreateBinaryIntrinsic(Intrinsic::smin, CreateLShr(CreateAdd(bits, nudge), kDroppedBits), word(kHalfInfinity));
  Value* number = CreateSelect(CreateFCmpOLT(magnitude, real(kLeastNormalHalf)), subnormal, normal);
  Value* nan = CreateOr(CreateAnd(kept, kHalfFraction), kHalfQuietNan);
  Value* positive = CreateSelect(CreateFCmpUNO(floats, floats), nan, number);
  Value* whole = CreateOr(positive, CreateAnd(CreateLShr(bitsOf(floats), 16), kHalfSign));
  return CreateBitCast(CreateTrunc(whole, halves->getWithNewType(getInt16Ty())), halves);
}

Value* HalfBuilder::round(Value* floats) {
  if (cpuConverts_) return widen(narrow(floats));
  const auto real = [&](double value) { return ConstantFP::get(floats->getType(), value); };
  Value* magnitude = magnitudeOf(floats);
  Value* bounded = CreateSelect(CreateFCmpOGT(magnitude, real(kLeastNormalHalf)), magnitude, real(kLeastNormalHalf));
  bounded = CreateSelect(CreateFCmpOLT(bounded, real(0x1p16)), bounded, real(0x1p16));
  // The floats just above this are as far apart as the halves around the number.
  Value* exponent = CreateAnd(bitsOf(bounded), kFloatInfinity);
  Value* rounder =
      fromBits(CreateAdd(exponent, ConstantInt::get(exponent->getType(), kDroppedBits << kFloatFractionBits)));
  Value* rounded = CreateFSub(CreateFAdd(magnitude, rounder), rounder);
  // What is too large for a half overflows on the way.
  rounded = CreateFMul(CreateFMul(rounded, real(0x1p112)), real(0x1p-112));
  return fromBits(CreateOr(bitsOf(rounded), CreateXor(bitsOf(floats), bitsOf(magnitude))));
}

Value* HalfBuilder::toOdd(Value* nearest, Value* isInexact, Value* isTooLarge) {
  Value* bits = bitsOf(nearest);
  Value* truncated = CreateAdd(bits, CreateSExt(isTooLarge, bits->getType()));
  return fromBits(CreateOr(truncated, CreateZExt(isInexact, bits->getType())));
}

Value* HalfBuilder::oddFloatOf(Value* doubles) {
  Value* nearest = CreateFPTrunc(doubles, floatsLike(doubles));
  Value* back = CreateFPExt(nearest, doubles->getType());
  Value* isInexact = CreateFCmpONE(back, doubles);
  Value* magnitude = magnitudeOf(back);
  return toOdd(nearest, isInexact, CreateFCmpOGT(magnitude, magnitudeOf(doubles)));
}

Value* HalfBuilder::oddSum(Value* a, Value* b) {
  Value* sum = CreateFAdd(a, b);
  // What the sum lost of the smaller term is exact. What it lost of the larger is zero or has the same sign.
  Value* lostOfA = CreateFSub(a, CreateFSub(sum, b));
  Value* lostOfB = CreateFSub(b, CreateFSub(sum, a));
  Value* direction = CreateFMul(CreateFAdd(lostOfA, lostOfB), sum);
  Value* zero = Constant::getNullValue(sum->getType());
  Value* isInexact = CreateFCmpONE(direction, zero);
  return toOdd(sum, isInexact, CreateFCmpOLT(direction, zero));
}

}  // namespace weft::compiler
