#pragma once

#include <memory>

#include "abi/code_image.hpp"

namespace weft::debug {

// Tells gdb, through its JIT interface, of the image's object file. This keeps the code mapped for good: gdb would go
// on writing its breakpoints to whatever took its place.
void registerWithGdb(const CodeImage& image, std::shared_ptr<const std::byte> start);

}  // namespace weft::debug
