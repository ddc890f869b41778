// Between a texel's bytes and its colour, on the host. Kernels have the same in runtime/builtins/.
#pragma once

#include "core/image_format.hpp"

namespace weft {

// As write_image does: from four floats, ints or uints by the encoding, or from one float of depth. The thread must be
// in the default floating-point mode.
TexelBytes packTexel(const ImageFormat& format, const void* color);

// The values of the stored channels, normalised if the format is. sRGB stays sRGB.
std::array<double, 4> unpackChannels(const ImageFormat& format, const void* texel);

// These give a bit for each of r, g, b and a: those that a write keeps, and those that a read takes from a channel with
// a zero among `bits`, which are laid out as a texel is.
uint32_t storedComponents(const ImageFormat& format);
uint32_t componentsWithZeroBits(const ImageFormat& format, const std::byte* bits);

}  // namespace weft
