#pragma once

#include <optional>

#include "compiler/vectorizer/wide_builder.hpp"

namespace weft::compiler {

// Where all lanes update one address, as with a counter, combines their operands and makes one atomic update. Each
// lane gets the value that it would have seen had the lanes gone in turn. Nothing if the instruction is not such a one.
std::optional<Leaves> widenSharedAtomic(WideBuilder& builder, llvm::Instruction& instruction);

// The operand that changes nothing, for the operations that can be combined. Else null.
llvm::Constant* identityOf(llvm::AtomicRMWInst::BinOp operation, llvm::Type* type);

}  // namespace weft::compiler
