#include "support/target/support_routines.hpp"

namespace weft {

// Every AArch64 CPU converts halves by itself.
const void* findTargetRoutine(std::string_view /*name*/) { return nullptr; }

}  // namespace weft
