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

// The bytes that one word of a block read or write touches, where x counts bytes.
struct WordPart {
  uint64_t offset = 0;
  uint32_t bytes = 0;    // 0 for a write outside the image
  uint32_t skipped = 0;  // of a write's first bytes, which fall before the row
};

WordPart wordRead(const Image& image, const Coordinates& at);
WordPart wordWritten(const Image& image, const Coordinates& at);

}  // namespace weft::check
