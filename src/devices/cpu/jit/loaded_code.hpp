#pragma once

#include <memory>

#include "abi/code_image.hpp"

namespace weft::cpu {

// Maps the image into this process, for as long as the result is held. It may refer to no symbol but those of
// host_symbols.cpp. Fails with CL_OUT_OF_RESOURCES.
std::shared_ptr<const std::byte> loadCode(const CodeImage& image, const std::byte* programVariables = nullptr);

}  // namespace weft::cpu
