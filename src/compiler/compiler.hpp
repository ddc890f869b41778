// The compiler: two pure functions. They read no setting and keep nothing from one call to the next.
// Hostile source can crash them or keep them busy for ever, so they run in a process of their own (see process/).
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "abi/requests.hpp"

namespace weft::compiler {

using ReadFile = llvm::function_ref<DiskFile(const std::string& path)>;

ProgramResult compileProgram(const ProgramRequest& request, ReadFile readFile);

// Throws a CompilerFailure.
CompiledVariant compileVariant(const VariantRequest& request);

}  // namespace weft::compiler
