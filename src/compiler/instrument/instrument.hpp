// Compiles the checks into a kernel, before anything has optimised it.
#pragma once

#include <llvm/Support/Error.h>

#include "abi/check_kinds.hpp"
#include "abi/check_tables.hpp"
#include "abi/kernel_info.hpp"
#include "compiler/passes/inline_calls.hpp"

namespace weft::compiler {

enum class CheckedCodeUse : uint8_t {
  Scalar,
  Vectorizer,  // each access has a fast path for a gang that is all in bounds
  Debugger,    // each variable can still be found in memory
};

struct CheckedCode {
  CheckTables tables;
  llvm::StringRef reasonToStayScalar;
};

// Takes the entry function as createEntry made it, and leaves all of the program's functions inlined into it, with the
// checks.
llvm::Expected<CheckedCode> instrument(llvm::Function& entry, const KernelInfo& kernel, check::FaultSet checks,
                                       const BoundFacts& facts, CheckedCodeUse use);

}  // namespace weft::compiler
