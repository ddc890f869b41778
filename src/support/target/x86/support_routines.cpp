#include "support/target/support_routines.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler's support library names these.
extern "C" {
float __extendhfsf2(_Float16);
double __extendhfdf2(_Float16);
_Float16 __truncsfhf2(float);
_Float16 __truncdfhf2(double);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace weft {

const void* findTargetRoutine(std::string_view name) {
  if (name == "__extendhfsf2") return reinterpret_cast<const void*>(__extendhfsf2);
  if (name == "__extendhfdf2") return reinterpret_cast<const void*>(__extendhfdf2);
  if (name == "__truncsfhf2") return reinterpret_cast<const void*>(__truncsfhf2);
  if (name == "__truncdfhf2") return reinterpret_cast<const void*>(__truncdfhf2);
  return nullptr;
}

}  // namespace weft
