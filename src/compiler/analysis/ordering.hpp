// What a call to a fence or to an atomic function says about the order of other accesses.
#pragma once

#include <optional>

namespace llvm {
class CallBase;
class Value;
}  // namespace llvm

namespace weft::compiler {

// Both are i32: a MemoryOrder and a MemoryScope.
struct Ordering {
  llvm::Value* order;
  llvm::Value* scope;
};

// The functions of OpenCL C 1.2 take no order and no scope, so they get what programs count on: a fence reaches the
// whole device, and an atomic function acquires.
std::optional<Ordering> orderingOf(const llvm::CallBase& call);

// Whether the call may release other accesses, or may mean less to other groups than to its own.
bool ordersAccesses(const llvm::CallBase& call);

}  // namespace weft::compiler
