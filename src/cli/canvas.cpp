#include "cli/canvas.hpp"

#include <png.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

namespace weft::cli {
namespace {

constexpr float kGlyphWidth = 4;
constexpr float kGlyphHeight = 6;
constexpr float kAdvance = 5.7f;
constexpr float kPenRadius = 0.4f;

// A plotter's font. After its character, a glyph is lines separated by spaces; a line is points; a point is two
// digits, x then y downwards.
// clang-format off
constexpr std::string_view kGlyphs[] = {
    "A062046 1434",          "B003041423303 334445360600", "C4130100105163645",    "D00304145360600",
    "E40000646 0333",        "F400006 0333",               "G41301001051636454323", "H0006 4046 0343",
    "I1030 2026 1636",       "J4045361605",                "K0006 4004 1346",      "L000646",
    "M0600234046",           "N06004640",                  "O103041453616050110",  "P06003041423303",
    "Q103041453616050110 2446", "R06003041423303 2346",    "S413010010213334445361605", "T0040 2026",
    "U000516364540",         "V002640",                    "W0016223640",          "X0046 4006",
    "Y002340 2326",          "Z00400646",                  "0103041453616050110 3214", "1112026 1636",
    "201103041420646",       "30110304142334445361605 2333", "436300444",          "54000023243453606",
    "63010010516364544331304", "7004016",                  "813020110304142331304051636454433", "916364541301001021343",
    ".2626",                 ",2517",                      ":2222 2525",           "_0646",
    "-1333",
};
// clang-format on

std::string_view strokesOf(char character) {
  const int capital = std::toupper(static_cast<unsigned char>(character));
  for (const std::string_view glyph : kGlyphs)
    if (glyph.front() == capital) return glyph.substr(1);
  return {};
}

// `segment` is two points.
float distanceToSegment(float x, float y, std::string_view segment) {
  const float dx = segment[2] - segment[0];
  const float dy = segment[3] - segment[1];
  x -= segment[0] - '0';
  y -= segment[1] - '0';
  const float along = std::clamp((x * dx + y * dy) / std::max(dx * dx + dy * dy, 1.0f), 0.0f, 1.0f);
  return std::hypot(x - along * dx, y - along * dy);
}

float distanceToStrokes(float x, float y, std::string_view strokes) {
  float nearest = INFINITY;
  for (size_t i = 0; i + 4 <= strokes.size();) {
    const bool lineEnds = strokes[i + 2] == ' ';
    if (!lineEnds) nearest = std::min(nearest, distanceToSegment(x, y, strokes.substr(i, 4)));
    i += lineEnds ? 3 : 2;
  }
  return nearest;
}

}  // namespace

Canvas::Canvas(int width, int height, Rgba background)
    : width_(width), height_(height), pixels_(static_cast<size_t>(width) * height, background) {}

void Canvas::drawText(float x, float y, float size, Rgba color, std::string_view text) {
  const float unit = size / kGlyphHeight;
  for (const char character : text) {
    drawGlyph(x, y, unit, color, strokesOf(character));
    x += kAdvance * unit;
  }
}

void Canvas::drawGlyph(float left, float top, float unit, Rgba color, std::string_view strokes) {
  const int right = std::min<int>(width_, left + (kGlyphWidth + 2) * unit);
  const int bottom = std::min<int>(height_, top + (kGlyphHeight + 2) * unit);
  for (int y = std::max<int>(0, top - unit); y < bottom; ++y) {
    for (int x = std::max<int>(0, left - unit); x < right; ++x) {
      const float distance = distanceToStrokes((x + 0.5f - left) / unit, (y + 0.5f - top) / unit, strokes);
      const float coverage = std::clamp((kPenRadius - distance) * unit + 0.5f, 0.0f, 1.0f);
      Rgba& pixel = pixels_[static_cast<size_t>(y) * width_ + x];
      for (size_t c = 0; c < 3; ++c) pixel[c] = std::lround(pixel[c] + (color[c] - pixel[c]) * coverage);
    }
  }
}

void Canvas::savePng(const std::string& path) const {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width_),
                  .height = static_cast<png_uint_32>(height_),
                  .format = PNG_FORMAT_RGBA};
  if (width_ > PNG_USER_WIDTH_MAX || height_ > PNG_USER_HEIGHT_MAX)
    throw std::runtime_error("cannot write " + path + ": a PNG may have at most a million pixels along a side");
  // libpng's own way to write a file deletes the path after a failure, whatever it named.
  std::FILE* file = std::fopen(path.c_str(), "wb");
  const bool written = file && png_image_write_to_stdio(&image, file, 0, pixels_.data(), 0, nullptr);
  const bool closed = file && std::fclose(file) == 0;
  if (!written || !closed) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace weft::cli
