// Chooses how many work-items share a vector. The key says how many would suit the launch, and each of these steps may
// lower that as more becomes known.
#pragma once

#include "compiler/compilation.hpp"

namespace weft::compiler {

void chooseWidthByRequest(const VariantRequest& request, VariantTraits& traits);

// Once the kernel is inlined and its waiting loops are found, and before its short vectors are split.
void chooseWhetherToVectorize(Compilation& compilation, llvm::Function& entry);

// Once it is optimised as scalar code.
void chooseWhetherToPair(Compilation& compilation, llvm::Function& entry);

}  // namespace weft::compiler
