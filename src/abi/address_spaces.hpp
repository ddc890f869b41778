#pragma once

namespace weft {

// spir64's numbering. The back end treats all five as ordinary memory, so they stay to the end.
enum AddressSpace : unsigned {
  kPrivateSpace = 0,
  kGlobalSpace = 1,
  kConstantSpace = 2,
  kLocalSpace = 3,
  kGenericSpace = 4
};

}  // namespace weft
