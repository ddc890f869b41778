#include "cli/comparison.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "cli/captures.hpp"
#include "cli/elements.hpp"
#include "cli/picture.hpp"
#include "cli/restored_launch.hpp"
#include "core/texel_codec.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

const CapturedMemory& memoryOf(const Side& side) { return side.capture.memory[side.argument.memory]; }

std::string_view part(std::string_view bytes, size_t offset, size_t count) {
  if (offset > bytes.size() || count > bytes.size() - offset) throw std::runtime_error("the capture is malformed");
  return bytes.substr(offset, count);
}

// With no padding. The addresses in it differ from run to run, so each is replaced by where it leads.
std::string bytesOf(const Capture& capture, uint32_t index, Moment moment) {
  const CapturedMemory& memory = capture.memory[index];
  if (memory.parent == kNoMemory) {
    const bool hasResult = moment == Moment::After && capture.hasEnded && !capture.results[index].empty();
    std::string bytes(hasResult ? capture.results[index] : memory.contents);
    for (const CapturedPointer& pointer : capture.pointers)
      if (pointer.holder == CapturedPointer::Holder::Memory && pointer.index == index)
        std::memcpy(&bytes[pointer.offset], &pointer.targetOffset, sizeof pointer.targetOffset);
    return bytes;
  }
  std::string whole = bytesOf(capture, memory.parent, moment);
  if (!isImage(memory)) return std::string(part(whole, memory.offset, memory.size));
  if (isImage(capture.memory[memory.parent])) return whole;
  const ImageLayout layout = layoutOf(memory);
  const size_t rowStride = layout.rowStride({memory.rowPitch, memory.size});
  std::string texels;
  for (size_t z = 0; z < layout.size[2]; ++z)
    for (size_t y = 0; y < layout.size[1]; ++y)
      texels +=
          part(whole, memory.offset + z * memory.size + y * rowStride, layout.size[0] * layout.format.texelBytes());
  return texels;
}

// A buffer's elements, or the texels of an image's levels.
class Elements {
 public:
  explicit Elements(const Side& side) : type_(elementTypeOf(side.argument.typeName)) {
    if (isImage(memoryOf(side))) layout_ = layoutOf(memoryOf(side));
  }

  size_t bytes() const { return layout_ ? layout_->format.texelBytes() : type_.bytes(); }
  unsigned components() const { return layout_ ? layout_->format.order.channels : type_.components; }
  bool hasNumbers() const { return layout_ || type_.isKnown; }
  // A double cannot tell every two of them apart.
  bool hasLongs() const { return !layout_ && type_.scalar.kind != 'f' && type_.scalar.bytes == sizeof(uint64_t); }

  double value(const char* element, unsigned component) const {
    return layout_ ? unpackChannels(layout_->format, element)[component]
                   : type_.scalar.value(element + component * type_.scalar.bytes);
  }

  std::string show(const char* element) const {
    std::string text;
    for (unsigned component = 0; component < components(); ++component) {
      const auto channel = static_cast<float>(value(element, component));
      text += concat(component == 0 ? "" : ", ",
                     layout_ ? elementTypeOf("float").scalar.show(reinterpret_cast<const char*>(&channel))
                             : type_.scalar.show(element + component * type_.scalar.bytes));
    }
    return components() == 1 ? text : concat('(', text, ')');
  }

  std::string name(size_t index) const {
    if (!layout_) return concat(type_.isKnown ? "element " : "byte ", index);
    const Size3& size = layout_->size;
    if (index >= size[0] * size[1] * size[2]) return "a texel of a smaller mip level";
    return concat(
        "texel (",
        shape({index % size[0], index / size[0] % size[1], index / size[0] / size[1]}, layout_->kind.axes(), ", "),
        ')');
  }

  // A buffer is drawn as its range suggests, or else as a square.
  size_t width(const Capture& capture, size_t count) const {
    if (layout_) return layout_->size[0];
    const size_t rows = capture.globalSize[1] * capture.globalSize[2];
    if (rows > 1 && count % rows == 0 && count / rows >= capture.globalSize[0]) return count / rows;
    return std::bit_ceil(static_cast<size_t>(std::sqrt(count)));
  }

 private:
  ElementType type_;
  std::optional<ImageLayout> layout_;
};

// 0 if they agree.
double gapBetween(const Elements& elements, const char* one, const char* other, double tolerance) {
  if (std::memcmp(one, other, elements.bytes()) == 0) return 0;
  if (!elements.hasNumbers()) return 1;
  double gap = elements.hasLongs() && tolerance == 0 && elements.components() != 3 ? 1 : 0;
  for (unsigned component = 0; component < elements.components(); ++component) {
    const double a = elements.value(one, component);
    const double b = elements.value(other, component);
    if (std::isnan(a) != std::isnan(b)) return NAN;
    if (a == b || std::isnan(a)) continue;
    if (std::isinf(a - b) || std::abs(a - b) > tolerance * std::max({1.0, std::abs(a), std::abs(b)}))
      gap = std::max(gap, std::abs(a - b));
  }
  return gap;
}

}  // namespace

bool areAlike(const Side& one, const Side& other) {
  const CapturedMemory& a = memoryOf(one);
  const CapturedMemory& b = memoryOf(other);
  return a.type == b.type && a.extent == b.extent && a.channelOrder == b.channelOrder &&
         a.channelType == b.channelType && a.levels == b.levels && (isImage(a) || a.size == b.size);
}

bool wasChanged(const Side& side) {
  return bytesOf(side.capture, side.argument.memory, Moment::Before) !=
         bytesOf(side.capture, side.argument.memory, Moment::After);
}

std::optional<Difference> compare(const Side& one, const Side& other, Moment moment, double tolerance) {
  const std::string a = bytesOf(one.capture, one.argument.memory, moment);
  const std::string b = bytesOf(other.capture, other.argument.memory, moment);
  if (a == b) return std::nullopt;
  const Elements elements(one);
  Difference found{.elements = std::min(a.size(), b.size()) / elements.bytes()};
  found.sizes.resize(found.elements);
  found.width = elements.width(one.capture, found.elements);
  for (size_t index = 0; index < found.elements; ++index) {
    const size_t at = index * elements.bytes();
    const double gap = gapBetween(elements, &a[at], &b[at], tolerance);
    if (gap == 0) continue;
    found.sizes[index] = std::isnan(gap) ? NAN : static_cast<float>(std::clamp<double>(gap, FLT_MIN, FLT_MAX));
    if (elements.hasNumbers() && gap > found.largest) found.largest = gap;
    if (found.count++ != 0) continue;
    found.first = index;
    found.place = elements.name(index);
    found.values = {elements.show(&a[at]), elements.show(&b[at])};
  }
  return found.count != 0 ? std::optional(std::move(found)) : std::nullopt;
}

Canvas pictureOf(const Difference& difference) {
  float largest = FLT_MIN;
  for (const float size : difference.sizes)
    if (size > largest && size < FLT_MAX) largest = size;
  const size_t height = (difference.elements + difference.width - 1) / difference.width;
  Canvas canvas(static_cast<int>(difference.width), static_cast<int>(height), {0, 0, 0, 255});
  for (size_t index = 0; index < difference.elements; ++index)
    if (const float size = difference.sizes[index]; size != 0)
      canvas.pixels()[index] =
          std::isnan(size) ? kNanColor : Rgba{255, static_cast<uint8_t>(255 * std::min(size / largest, 1.0F)), 0, 255};
  return canvas;
}

}  // namespace weft::cli
