// The operations across a sub-group from which the library makes every group function (runtime/builtins/collective.h).
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace llvm {
class CallInst;
class Function;
class Value;
}  // namespace llvm

namespace weft::compiler {

// The work-items that reach a call together take part in it.
enum class Collective : uint8_t {
  None,
  Meet,     // void (): nothing but an order among their accesses to memory
  Ballot,   // i32 (i1): a bit for each of them, set if its operand is
  Shuffle,  // i32 (i32 word, i32 lane): that lane's word, counting modulo the sub-group's size
  Reduce,   // T (T, i32 Combine, i32 cluster): over each aligned run of that many lanes
  Scan,     // T (T, i32 Combine, i1 exclusive)
};

inline constexpr const char* kBallotSymbol = "weft.subgroup.ballot";
inline constexpr const char* kMeetSymbol = "weft.subgroup.meet";
// i32 (): the work-item's place in its sub-group.
inline constexpr const char* kSubGroupLaneSymbol = "weft.subgroup.lane";

// Which collective a call is, or a function stands for.
Collective collectiveOf(const llvm::Value& value);
inline bool isCollective(const llvm::Value& value) { return collectiveOf(value) != Collective::None; }

llvm::SmallVector<llvm::CallInst*> findCollectives(llvm::Function& function);

}  // namespace weft::compiler
