// From source to the contents of a program. Each call does its work on the compiler thread.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

struct FrontendResult {
  ProgramContents contents;  // of no type after an error
  std::string log;
  std::vector<DiskLookup> diskLookups;
  bool readsClock = false;

  bool succeeded() const { return contents.type != CL_PROGRAM_BINARY_TYPE_NONE; }
};

// The unit's options are as the application gave them. Its headers are the embedded ones; others come from the disk.
// `type` is an object or an executable.
FrontendResult compileUnit(Unit unit, cl_program_binary_type type);

// `type` is a library or an executable.
FrontendResult linkPrograms(std::span<const ProgramContents* const> inputs, cl_program_binary_type type);

// Compiles and links units that hold all their headers, as those of a binary do. It reads nothing from the disk.
FrontendResult recompileUnits(std::vector<Unit> units, cl_program_binary_type type);

// The same, to an executable with full debug information that places each unit's files in its own one of `folders`.
FrontendResult recompileWithDebugInfo(std::span<const Unit> units, std::span<const std::string> folders);

}  // namespace weft::cpu
