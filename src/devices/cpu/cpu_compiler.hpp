#pragma once

#include <memory>

#include "core/compiler.hpp"

namespace weft::cpu {

// Cheap: LLVM is set up by the first build that needs it.
std::unique_ptr<Compiler> makeCpuCompiler();

}  // namespace weft::cpu
