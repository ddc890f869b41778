#pragma once

namespace weft {

// Makes LLVM's containers throw std::bad_alloc when memory runs out. By default they end the process.
void throwWhenLlvmRunsOutOfMemory();

}  // namespace weft
