#pragma once

namespace weft::cpu {

// Many of LLVM's passes are quadratic on some shape of code, and no measure of a kernel tells beforehand which will be.
enum class Effort {
  Full,
  Scalar,  // optimised, at width 1
  Plain,   // see passes/plain_code.hpp
};

}  // namespace weft::cpu
