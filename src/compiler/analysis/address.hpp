// Takes the arithmetic of an address apart.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace llvm {
class DataLayout;
class GEPOperator;
class Loop;
class Value;
}  // namespace llvm

namespace weft::compiler {

// root + the sum of the terms + fixed, in bytes.
struct Address {
  // The index is extended by its sign.
  struct Term {
    llvm::Value* index;
    int64_t scale;
    bool operator==(const Term&) const = default;
  };

  llvm::Value* root = nullptr;
  llvm::SmallVector<Term, 2> terms;
  int64_t fixed = 0;

  // Takes one getelementptr apart. Its pointer operand is the root.
  static Address ofStep(const llvm::GEPOperator& step, const llvm::DataLayout& layout);
  // Takes apart the whole chain of getelementptrs that leads to the pointer.
  static Address of(llvm::Value* pointer, const llvm::DataLayout& layout);

  // The same address, with each index split where a value that passes `isShared` is added to it without overflow.
  // Accesses that differ only in such values then have the same other terms.
  Address withSharedPartsApart(llvm::function_ref<bool(const llvm::Value*)> isShared) const;

  // The same modulo 2^32, with sums and products by constants taken apart, and each index once. Index arithmetic may
  // wrap, but two valid addresses in an object whose offsets fit 32 bits are as far apart as these sums are.
  Address lowWord() const;

  bool differsByConstant(const Address& other) const;
  // How far each iteration of the loop moves it, modulo 2^32, if that is a constant.
  std::optional<int32_t> stepIn(const llvm::Loop& loop) const;
};

// What each iteration of the loop adds to one of its header's phis, if that is a constant.
std::optional<int32_t> inductionStep(llvm::Value* value, const llvm::Loop& loop);

}  // namespace weft::compiler
