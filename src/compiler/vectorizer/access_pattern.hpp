// What the scalar code's addresses say about the order in which a gang walks memory.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>

#include "compiler/analysis/address.hpp"
#include "compiler/vectorizer/shape.hpp"

namespace weft::compiler {

inline constexpr int64_t kCacheLineBytes = 64;

// Address::lowWord of a load's or a store's pointer.
Address lowAddressOf(llvm::Instruction& access);

// How many bytes a load or a store moves.
int64_t accessBytes(const llvm::Instruction& access);

enum class LaneOrder : uint8_t { Same, Adjacent, Apart };
// Where the lanes of an access lie, surely or by the look of the code.
LaneOrder laneOrder(const llvm::Instruction& access, const Shape& pointerShape);

}  // namespace weft::compiler
