#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/variant_key.hpp"

namespace weft::compiler {

// Replaces get_global_id and its like, barrier and the fences by markers, constants of the key and context fields.
// Run once everything is inlined into the entry function. The result is right for any width up to the key's.
void lowerWorkItemFunctions(llvm::Function& entry, const VariantKey& key);

// Answers which space a generic pointer points into by where the worker's memory lies.
void findSpacesByAddress(llvm::Function& entry);

// Starts the entry function with a Marker::Mask for the lanes of a row's last gang that have a work-item.
void maskLanesPastBox(llvm::Function& entry, const VariantKey& key);

// Replaces the markers about lanes, for a kernel that is not vectorized.
void resolveForOneLane(llvm::Function& entry);

// How many work-items the current box has along a dimension, as an i32.
llvm::Value* boxExtent(llvm::IRBuilderBase& builder, const VariantKey& key, unsigned dimension);

}  // namespace weft::compiler
