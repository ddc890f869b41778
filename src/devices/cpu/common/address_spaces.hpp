#pragma once

namespace weft::cpu {

// spir64's numbering. The x86 back end treats all four as ordinary memory, so they stay to the end.
enum AddressSpace : unsigned { kPrivateSpace = 0, kGlobalSpace = 1, kConstantSpace = 2, kLocalSpace = 3 };

}  // namespace weft::cpu
