// Which bytes of an image a read or a write touches.
#pragma once

#include <boost/container/static_vector.hpp>
#include <optional>

#include "core/image.hpp"

namespace weft::cpu {

using Coordinates = std::array<uint32_t, 4>;  // the bits of ints or floats

// The offsets of the texels that weigh in a read of level 0. `sampler` is a SamplerWord.
boost::container::static_vector<uint64_t, 8> texelsRead(const Image& image, uint32_t sampler, const Coordinates& at,
                                                        bool areReal);

// Nothing if the write is outside the image.
std::optional<uint64_t> texelWritten(const Image& image, uint32_t level, const Coordinates& at);

// A bit for each of r, g, b and a that comes from a channel with an unset bit.
uint32_t unsetComponents(const ImageFormat& format, const std::byte* setBits);
// A bit for each of r, g, b and a that a write keeps.
uint32_t storedComponents(const ImageFormat& format);

}  // namespace weft::cpu
