// The dialect of OpenCL C that Weft compiles, as Clang's command line.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "abi/build_options.hpp"

namespace weft::compiler {

// Whether kernels see this extension's macro, and may name it in a pragma.
bool isLanguageExtension(llvm::StringRef name);

std::vector<std::string> clangArguments(const BuildOptions& options, bool namesVariables);

}  // namespace weft::compiler
