// What checked code and the checker agree on for shared virtual memory.
#pragma once

#include "abi/check_abi.hpp"
#include "support/target/machine.hpp"

namespace weft {

// The size of kUnknownObject, and of the object of an argument that points to system memory. Both start at
// kNullPageBytes.
inline constexpr uint64_t kAddressSpaceBytes = uint64_t{1} << kAddressBits;

// These take an address and return where the SVM allocation that holds it starts, and its size. Without one, the size
// is kAddressSpaceBytes if the launch is known to reach system memory, and else 0.
inline constexpr const char* kCheckSvmStart = "weft.check.svmStart";
inline constexpr const char* kCheckSvmBytes = "weft.check.svmBytes";

// The attribute of an entry whose key has `hasInnerPointer`. It reads from these slots, which follow those of the
// sizes, how far each argument points past the start of its object.
inline constexpr const char* kHasInnerPointer = "weft-inner-pointer";
constexpr uint64_t offsetSlot(const KernelInfo& kernel, uint64_t argument) {
  return sizeSlot(kernel, kernel.args.size() + argument);
}

}  // namespace weft
