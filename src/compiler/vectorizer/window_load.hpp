// Lanes that sample a picture at computed coordinates mostly read within a few texels of one another. One vector load
// and a permute then do a gather's work.
#pragma once

#include "compiler/vectorizer/addresses.hpp"

namespace weft::compiler {

// The bytes from one element to the next, if the load's lanes are likely to fall within a window. Else zero.
unsigned windowGrain(WideBuilder& builder, const Addresses& addresses, llvm::LoadInst& load);

// Loads `count` words for each lane: from a window if a run-time test allows, else with `gather`.
Leaves loadThroughWindow(WideBuilder& builder, IndexedAddress address, unsigned grain, llvm::Type* word, unsigned count,
                         llvm::function_ref<Leaves(const IndexedAddress&)> gather);

}  // namespace weft::compiler
