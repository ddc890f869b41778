// The dialect of OpenCL C that Weft compiles, as Clang's command line.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "devices/cpu/frontend/build_options.hpp"

namespace weft::cpu {

// Whether kernels see this extension's macro, and may name it in a pragma.
bool isLanguageExtension(llvm::StringRef name);

std::vector<std::string> clangArguments(const BuildOptions& options);

// Whether bitcode names its variables and keeps what else the checker needs. It always has line tables.
bool buildsForChecker();

}  // namespace weft::cpu
