#pragma once

#include "core/image_format.hpp"

namespace weft {

// ImageFormat::pack for a thread that is in a kernel's floating-point mode already, which is far quicker.
TexelBytes packTexel(const ImageFormat& format, const void* color);

}  // namespace weft
