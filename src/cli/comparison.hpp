// Compares what one memory argument holds in two captures.
#pragma once

#include <optional>

#include "cli/canvas.hpp"
#include "tools/capture/capture_file.hpp"

namespace weft::cli {

enum class Moment : uint8_t { Before, After };

// An argument of a launch.
struct Side {
  const Capture& capture;
  const CapturedArgument& argument;
};

struct Difference {
  size_t first = 0;   // the element or the texel
  std::string place;  // such as "element 12" or "texel (3, 4)"
  std::array<std::string, 2> values;
  size_t count = 0;
  size_t elements = 0;
  double largest = 0;  // of those between two numbers
  // For each element: 0, or its largest difference, or NaN if only one side has a NaN.
  std::vector<float> sizes;
  size_t width = 1;  // of the rows in which to draw them
};

// Whether the two have one size, and if they are images one format. Only then can they be compared.
bool areAlike(const Side& one, const Side& other);
bool wasChanged(const Side& side);

// Numbers agree if they differ by at most `tolerance` times the larger, or times 1 if that is more. All NaNs agree.
std::optional<Difference> compare(const Side& one, const Side& other, Moment moment, double tolerance);

// Black where they agree, from red to yellow as they differ more, and magenta where only one has a NaN.
Canvas pictureOf(const Difference& difference);

}  // namespace weft::cli
