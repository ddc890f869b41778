#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <string_view>
#include <vector>

#include "abi/build_step.hpp"

namespace weft {

struct BuildOptions {
  std::vector<std::string> clangArguments;
  std::string standard;  // empty if no option names one
  bool optimize = true;
  bool offersArgInfo = false;
  bool flushesDenormals = false;
  bool warningsAreErrors = false;
  bool createLibrary = false;
  bool enableLinkOptions = false;
  std::string nvidiaOption;  // one of those, if there is any. None has an effect
};

// Takes the text that an application gives. Only options that Weft knows reach Clang.
llvm::Expected<BuildOptions> parseBuildOptions(BuildStep step, std::string_view text);

// A unit stores its options with a shell's quoting, in which no apostrophe needs a guess.
llvm::Expected<std::string> toStoredOptions(std::string_view text);
llvm::Expected<BuildOptions> parseStoredOptions(std::string_view stored);

}  // namespace weft
