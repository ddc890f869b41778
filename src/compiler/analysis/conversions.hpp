#pragma once

#include <llvm/IR/Intrinsics.h>

#include <optional>

namespace llvm {
class Instruction;
}

namespace weft::compiler {

// A conversion of the program's, from a real number to an integer, whose result OpenCL leaves open out of range.
struct OpenConversion {
  bool isSigned;
  bool isCast;  // rather than a call to convert_*
  llvm::Intrinsic::ID rounding = llvm::Intrinsic::trunc;
};

std::optional<OpenConversion> openConversionOf(const llvm::Instruction& instruction);

}  // namespace weft::compiler
