// Types, constants and the variables outside functions.
#pragma once

#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {

// The builder must have a place, where nothing that it makes may stay.
void readDeclaration(Reader& reader, const Instruction& instruction);

unsigned addressSpaceOf(uint32_t storageClass);

// Names a function or a variable, and gives it the linkage that the module asks for. Returns whether it is an import.
bool link(llvm::GlobalObject& object, Id id, const Annotations& annotations);

}  // namespace weft::compiler::spirv
