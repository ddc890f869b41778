#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

enum class Apostrophes : uint8_t {
  AlwaysQuote,  // as in a shell
  ByContext,    // quotes, the ends of a character constant, or letters; docs/programs.md has the rules
};

// Splits build options with a POSIX shell's quoting, and expands nothing.
llvm::Expected<std::vector<std::string>> splitOptionWords(llvm::StringRef text, Apostrophes apostrophes);

}  // namespace weft
