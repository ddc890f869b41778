#pragma once

#include <memory>

#include "core/compiler.hpp"

namespace weft::cpu {

// Cheap: a process is started by the first build that needs one.
std::unique_ptr<Compiler> makeCpuCompiler();

}  // namespace weft::cpu
