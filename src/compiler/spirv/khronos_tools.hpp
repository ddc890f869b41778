// What Weft takes from SPIRV-Tools: validation, names and disassembly.
#pragma once

#include <string>

#include "compiler/spirv/instruction.hpp"

namespace weft::compiler::spirv {

class Annotations;

// Throws InvalidSpirv with the validator's complaint, which quotes the instruction.
void validate(const SpirvModule& module, const Annotations& annotations);

// The module's functions as text: a line for each instruction that is not debug information.
std::string listFunctions(const SpirvModule& module, const Annotations& annotations);

// These two give a number if SPIRV-Tools knows no name.
std::string nameOf(Op op);
std::string lastOperandOf(const Instruction& instruction);

}  // namespace weft::compiler::spirv
