#pragma once

#include <string_view>

#include "cli/canvas.hpp"
#include "core/image_layout.hpp"

namespace weft::cli {

// Magenta.
inline constexpr Rgba kNanColor{255, 0, 255, 255};

// Shows an image's first level, whose texels have no padding, with its slices or layers one below the other. One
// channel becomes grey. Floats are clamped to 0..1, and integers are scaled down if any lies outside 0..255.
Canvas pictureOf(const ImageLayout& layout, std::string_view texels);

}  // namespace weft::cli
