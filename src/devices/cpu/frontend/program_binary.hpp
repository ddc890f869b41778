// The format of CL_PROGRAM_BINARIES, which docs/programs.md sets out. Every later release must read each version.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <string_view>

#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

std::string writeProgramBinary(const ProgramContents& contents);

// The compiled part comes back empty unless this very build of Weft wrote it.
llvm::Expected<ProgramContents> readProgramBinary(std::string_view binary);

}  // namespace weft::cpu
