// Tells which place in the source each instruction of optimised code came from.
#pragma once

#include <llvm/Support/Error.h>

#include "abi/code_image.hpp"
#include "abi/source_frame.hpp"

namespace llvm {
class Module;
}

namespace weft::compiler {

// Lists the places of all instructions. Replaces the debug information by one in which a line's number is the index
// in that list, since what the passes leave of it no longer belongs to the functions that it is in.
std::vector<SourceFrame> numberPlaces(llvm::Module& module);

// From the object file of such a module, once it has been linked.
llvm::Error readLineRows(llvm::StringRef object, const CodeImage& image, LineTable& table);

}  // namespace weft::compiler
