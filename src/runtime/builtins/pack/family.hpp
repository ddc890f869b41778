#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace weft::builtins {

struct Piece {
  std::vector<std::string> symbols;
  std::string bitcode;
};

// Optimises the bitcode that Clang wrote for one family, and cuts it into modules that are quick to open.
llvm::Expected<std::vector<Piece>> splitFamily(llvm::StringRef path);

}  // namespace weft::builtins
