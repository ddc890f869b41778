#pragma once

#include "compiler/frontend/run_clang.hpp"

namespace weft::compiler {

// Reads a unit that is a SPIR-V module, as compileUnit does one of OpenCL C. It adds the files that the module's lines
// are in to the unit's headers: from the module, from the headers that it has, or from the disk, if there is one.
ClangResult compileSpirvUnit(Unit& unit, const UnitOptions& options, const std::string& sourceFolder, Version device,
                             ReadFile readFile, llvm::LLVMContext& context);

}  // namespace weft::compiler
