// Tells gdb of machine code, through its JIT interface. That costs next to nothing while no debugger is attached.
#pragma once

#include <memory>
#include <string_view>

#include "abi/code_image.hpp"

namespace weft::cpu {

// gdb knows the code by the kernel's name for as long as the result is held. An image that has its object file is
// described by that, and stays mapped for good: gdb would go on writing its breakpoints to whatever took its place.
std::shared_ptr<const void> registerWithGdb(const CodeImage& image, std::shared_ptr<const std::byte> start,
                                            std::string_view kernel);

}  // namespace weft::cpu
