#pragma once

#include "compiler/instrument/check_images.hpp"
#include "compiler/instrument/guard_accesses.hpp"

namespace weft::compiler {

// `nan`: an operation that makes a NaN or an infinity of finite operands gets a token from the runtime. The token goes
// with each result that is not finite either, and the runtime hears of it again where that is stored.
void watchNans(CheckEmitter& emitter, llvm::ArrayRef<MemoryOperation> operations, llvm::ArrayRef<ImageCall> imageCalls);

}  // namespace weft::compiler
