#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/compiler.hpp"

namespace weft::cpu {

struct BuildOptions {
  std::vector<std::string> clangArguments;
  std::string standard = "CL1.2";
  bool optimize = true;
  bool offersArgInfo = false;
  bool flushesDenormals = false;
  bool warningsAreErrors = false;
  bool createLibrary = false;
  bool enableLinkOptions = false;
};

// Splits the text as a shell would. Only options that Weft knows reach Clang.
llvm::Expected<BuildOptions> parseBuildOptions(BuildStep step, std::string_view text);

}  // namespace weft::cpu
