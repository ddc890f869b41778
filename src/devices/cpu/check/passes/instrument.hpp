// Compiles the checks into a kernel, before anything has optimised it.
#pragma once

#include <llvm/Support/Error.h>

#include "core/kernel_info.hpp"
#include "devices/cpu/check/check_tables.hpp"
#include "devices/cpu/common/variant_key.hpp"
#include "devices/cpu/passes/inline_calls.hpp"

namespace weft::cpu {

// Takes the entry function as createEntry made it, and leaves all of the program's functions inlined into it, with the
// checks of `key.checks`. With `keepVariables`, a debugger still finds each variable in memory.
llvm::Expected<CheckTables> instrument(llvm::Function& entry, const KernelInfo& kernel, const VariantKey& key,
                                       const BoundFacts& facts, bool keepVariables = false);

}  // namespace weft::cpu
