#include "compiler/instrument/stored_arrays.hpp"

#include "compiler/instrument/provenance.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

struct Field {
  unsigned shift;
  unsigned bits;

  constexpr uint64_t limit() const { return uint64_t{1} << bits; }
  constexpr Field next(unsigned nextBits) const { return {shift + bits, nextBits}; }
};

constexpr Field kWithin{0, 18};
constexpr Field kStart = kWithin.next(30);
constexpr Field kSize = kStart.next(4);
constexpr Field kObject = kSize.next(11);
constexpr uint64_t kHasArray = uint64_t{1} << kObject.next(1).shift;
// A pointer may point before its array between accesses, so its place is stored with a bias.
constexpr uint64_t kWithinBias = kWithin.limit() / 4;

}  // namespace

StoredArrays::StoredArrays(SmallSetVector<Value*, 4> sizes, size_t objectCount) {
  if (objectCount <= kObject.limit()) sizes_ = std::move(sizes);
}

Value* StoredArrays::pack(IRBuilderBase& builder, const Provenance& pointer, Value* otherwise) const {
  if (!areStored() || !pointer.arrayBytes) return otherwise;
  Value* size = builder.getInt64(kSize.limit());
  for (const auto [index, bytes] : enumerate(sizes_))
    size = builder.CreateSelect(builder.CreateICmpEQ(pointer.arrayBytes, bytes), builder.getInt64(index), size);
  Value* within =
      builder.CreateAdd(builder.CreateSub(pointer.offset, pointer.arrayStart), builder.getInt64(kWithinBias));

  Value* word = builder.getInt64(kHasArray);
  Value* fits = builder.getTrue();
  const auto put = [&](Field field, Value* value) {
    fits = builder.CreateAnd(builder.CreateICmpULT(value, builder.getInt64(field.limit())), fits);
    word = builder.CreateOr(builder.CreateShl(value, field.shift), word);
  };
  put(kWithin, within);
  put(kStart, pointer.arrayStart);
  put(kSize, size);
  put(kObject, builder.CreateZExt(pointer.object, builder.getInt64Ty()));
  return builder.CreateSelect(fits, word, otherwise);
}

Provenance StoredArrays::unpack(IRBuilderBase& builder, Value* word, const Provenance& otherwise) const {
  if (!areStored()) return otherwise;
  const auto get = [&](Field field) {
    return builder.CreateAnd(builder.CreateLShr(word, field.shift), field.limit() - 1);
  };
  Value* hasArray = builder.CreateIsNeg(word);
  Value* start = get(kStart);
  Value* offset = builder.CreateSub(builder.CreateAdd(start, get(kWithin)), builder.getInt64(kWithinBias));
  Value* size = get(kSize);
  Value* arrayBytes = otherwise.arrayBytes;
  for (const auto [index, bytes] : enumerate(sizes_))
    arrayBytes = builder.CreateSelect(builder.CreateICmpEQ(size, builder.getInt64(index)), bytes, arrayBytes);
  return {builder.CreateSelect(hasArray, builder.CreateTrunc(get(kObject), builder.getInt32Ty()), otherwise.object),
          builder.CreateSelect(hasArray, offset, otherwise.offset),
          builder.CreateSelect(hasArray, start, otherwise.arrayStart),
          builder.CreateSelect(hasArray, arrayBytes, otherwise.arrayBytes)};
}

}  // namespace weft::compiler
