#pragma once

#include <llvm/Support/Error.h>

#include "abi/code_image.hpp"

namespace weft::compiler {

// Links an object file that defines kEntrySymbol. Whatever else it refers to is left for the loader to find.
llvm::Expected<CodeImage> linkImage(llvm::StringRef object);

}  // namespace weft::compiler
