// Which bytes of an image a read or a write touches.
#pragma once

#include <boost/container/static_vector.hpp>
#include <optional>

#include "core/image.hpp"

namespace weft::check {

using Coordinates = std::array<uint32_t, 4>;  // the bits of ints or floats

// The offsets of the texels that weigh in a read of level 0. `sampler` is a SamplerWord.
boost::container::static_vector<uint64_t, 8> texelsRead(const Image& image, uint32_t sampler, const Coordinates& at,
                                                        bool areReal);

// Nothing if the write is outside the image.
std::optional<uint64_t> texelWritten(const Image& image, uint32_t level, const Coordinates& at);

}  // namespace weft::check
