#include "compiler/instrument/frame_table.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
namespace {

using namespace llvm;

// Units are linked, and so listed, in the order that the program has them.
uint32_t unitOf(const Module& module, const DIScope* scope) {
  const auto* inner = dyn_cast_or_null<DILocalScope>(scope);
  const DIScope* unit = inner ? inner->getSubprogram()->getUnit() : scope;
  for (const auto [index, candidate] : enumerate(module.debug_compile_units()))
    if (candidate == unit) return index;
  return 0;
}

}  // namespace

uint32_t FrameTable::of(const DILocation* location) {
  if (!location) return 0;
  if (const uint32_t known = known_.lookup(location)) return known;
  const StringRef function = location->getScope()->getSubprogram()->getName();
  // Clang calls a kernel's body from a stub of the same name.
  const DILocation* call = location->getInlinedAt();
  if (call && !call->getInlinedAt() && call->getScope()->getSubprogram()->getName() == function) call = nullptr;
  const uint32_t caller = of(call);
  frames_.push_back({unitOf(module_, location->getScope()), location->getFilename().str(), location->getLine(),
                     location->getColumn(), function.str(), caller});
  return known_[location] = frames_.size() - 1;
}

uint32_t FrameTable::of(const DIGlobalVariable& variable) {
  frames_.push_back({unitOf(module_, variable.getScope()), variable.getFilename().str(), variable.getLine()});
  return frames_.size() - 1;
}

}  // namespace weft::compiler
