#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

using Rgba = std::array<uint8_t, 4>;

// A picture in host memory, row after row.
class Canvas {
 public:
  Canvas(int width, int height, Rgba background);

  int width() const { return width_; }
  int height() const { return height_; }
  Rgba* pixels() { return pixels_.data(); }

  // Writes in capitals `size` pixels high, from the top left corner (x, y). Characters with no glyph leave a gap.
  void drawText(float x, float y, float size, Rgba color, std::string_view text);
  // Throws with the reason if the file cannot be written.
  void savePng(const std::string& path) const;

 private:
  void drawGlyph(float left, float top, float unit, Rgba color, std::string_view strokes);

  int width_;
  int height_;
  std::vector<Rgba> pixels_;
};

}  // namespace weft::cli
