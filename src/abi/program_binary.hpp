// The format of CL_PROGRAM_BINARIES, which docs/programs.md sets out. Every later release must read each version.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <string_view>

#include "abi/program_contents.hpp"

namespace weft {

std::string writeProgramBinary(const ProgramContents& contents, std::string_view compilerId);

// The compiled part comes back empty unless the same compiler made it.
llvm::Expected<ProgramContents> readProgramBinary(std::string_view binary, std::string_view compilerId);

}  // namespace weft
