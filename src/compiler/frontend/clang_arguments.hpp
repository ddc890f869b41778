// The dialects of OpenCL C that Weft compiles, as Clang's command line.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "abi/build_options.hpp"
#include "abi/versions.hpp"

namespace weft::compiler {

struct Dialect {
  std::string standard;           // as -cl-std names it
  Version device = Version::k31;  // whose extensions and features it has
  bool hasHalves = true;          // if the device has them

  bool hasFeatures() const { return standard >= "CL2.0"; }
};

// Whether kernels see this extension's macro, and may name it in a pragma.
bool isLanguageExtension(llvm::StringRef name, Version device);

bool definesMacroOf(const Offer& offer, const Dialect& dialect);

std::vector<std::string> clangArguments(const BuildOptions& options, const Dialect& dialect, bool namesVariables);

}  // namespace weft::compiler
