#pragma once

#include <llvm/IR/IRBuilder.h>

#include "devices/cpu/variant_key.hpp"

namespace weft::cpu {

// Replaces get_global_id and its like, barrier and the fences by markers, constants of the key and context fields.
// Run once everything is inlined into the entry function.
void lowerWorkItemFunctions(llvm::Function& entry, const VariantKey& key);

// How many work-items the current box has along a dimension, as an i32.
llvm::Value* boxExtent(llvm::IRBuilderBase& builder, const VariantKey& key, unsigned dimension);

}  // namespace weft::cpu
