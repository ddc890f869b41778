// What the scalar code's addresses say about the order in which a gang walks memory.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>

#include "devices/cpu/vectorizer/shape.hpp"

namespace llvm {
class Loop;
}

namespace weft::cpu {

// root + the sum of the terms + fixed, modulo 2^32. Index arithmetic may wrap, but two valid addresses in an object
// whose offsets fit 32 bits are as far apart as these sums are.
struct SymbolicAddress {
  llvm::Value* root = nullptr;
  llvm::SmallVector<std::pair<llvm::Value*, uint32_t>, 2> terms;  // each value once, with its factor
  uint32_t fixed = 0;

  explicit SymbolicAddress(llvm::Value* pointer);

  bool differsByConstant(const SymbolicAddress& other) const;
  // How far each turn of the loop moves it, if that is a constant.
  std::optional<int32_t> stepIn(const llvm::Loop& loop) const;
};

// What each turn of the loop adds to one of its header's phis, if that is a constant.
std::optional<int32_t> inductionStep(llvm::Value* value, const llvm::Loop& loop);

// Of a load or a store.
int64_t accessBytes(const llvm::Instruction& access);

enum class LaneOrder : uint8_t { Same, Adjacent, Apart };
// Where the lanes of an access lie, surely or by the look of the code.
LaneOrder laneOrder(const llvm::Instruction& access, const Shape& pointerShape);

}  // namespace weft::cpu
