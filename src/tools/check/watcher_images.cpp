// The Watcher's part that turns reads and writes of images into accesses to their texels.
#include <CL/cl_half.h>

#include <algorithm>
#include <bit>

#include "core/texel_codec.hpp"
#include "tools/check/texels.hpp"
#include "tools/check/watcher.hpp"

namespace weft::check {
namespace {

std::array<uint32_t, 4> floatsFromHalves(std::array<uint32_t, 4> color) {
  for (uint32_t& component : color) component = std::bit_cast<uint32_t>(cl_half_to_float(component));
  return color;
}

}  // namespace

uint32_t Watcher::readImage(Actor actor, uint32_t object, uint32_t sampler, const ImageOperands& operands) {
  const auto& image = static_cast<const Image&>(*launch_.objects[object].memory);
  if (launch_.watchedSites[0][actor.site] == 0 && recorded_ >= recordingLimit_) return 0;
  // With one queue, it is enough to know that the image was read.
  if (launch_.watchedSites[0][actor.site] == 0 && !launch_.mayRaceWithCommands) {
    ++recorded_;
    objects_[object].runs[0].add(launch_.objects[object].storageOffset, image.size());
    return 0;
  }
  const CheckSite& site = launch_.code.tables.sites[actor.site];
  if (site.hasLod && image.view().levelCount > 1) return 0;
  if (site.imageForm == 'w') {
    const WordPart word = wordRead(image, operands.coordinates);
    const std::byte* bits = loadFromImage(actor, object, word.offset, word.bytes);
    return bits && std::count(bits, bits + word.bytes, kAllSet) != word.bytes;
  }
  uint32_t unset = 0;
  for (const uint64_t offset : texelsRead(image, sampler, operands.coordinates, site.realCoordinates))
    if (const std::byte* bits = loadFromImage(actor, object, offset, image.format().texelBytes()))
      unset |= componentsWithZeroBits(image.format(), bits);
  return unset;
}

void Watcher::writeImage(Actor actor, uint32_t object, uint32_t level, const ImageOperands& operands) {
  const auto& image = static_cast<const Image&>(*launch_.objects[object].memory);
  const char form = launch_.code.tables.sites[actor.site].imageForm;
  if (form == 'w') {
    const WordPart word = wordWritten(image, operands.coordinates);
    if (word.bytes == 0) return;
    if (operands.unsetBits[0] != 0) unsetOrigins_.report(Problem::UnsetStore, actor, object, {operands.unsetOrigin});
    return storeToImage(actor, object, word.offset,
                        std::as_bytes(std::span(operands.color)).subspan(word.skipped, word.bytes));
  }
  const std::optional<uint64_t> offset = texelWritten(image, level, operands.coordinates);
  if (!offset) return;
  const uint32_t stored = storedComponents(image.format());
  uint32_t unset = 0;
  for (unsigned component = 0; component < 4; ++component)
    if (stored >> component & 1) unset |= operands.unsetBits[component];
  if (unset != 0) unsetOrigins_.report(Problem::UnsetStore, actor, object, {operands.unsetOrigin});
  const std::array<uint32_t, 4> color = form == 'h' ? floatsFromHalves(operands.color) : operands.color;
  const TexelBytes texel = launch_.sites[actor.site].mayRace ? packTexel(image.format(), color.data()) : TexelBytes{};
  storeToImage(actor, object, *offset, std::span(texel).first(image.format().texelBytes()));
}

const std::byte* Watcher::loadFromImage(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes) {
  if (const std::optional<Actor> write = unfenced_.find(actor.item, launch_.objects[object].memory->data() + offset))
    log_.add({Problem::Race, actor, object, offset, 0, write});
  return access(actor, object, offset, bytes);
}

void Watcher::storeToImage(Actor actor, uint32_t object, uint64_t offset, std::span<const std::byte> data) {
  if (std::byte* bits = access(actor, object, offset, data.size(), data.data()))
    std::fill_n(bits, data.size(), kAllSet);
  const LaunchObject& image = launch_.objects[object];
  if (!image.cells || image.fences != kImageFence) return;
  // Work-items that share nothing run one after another, and no group's start clears the list.
  if (!launch_.code.kernel.sharesWithinGroup && unfenced_.hasOthersThan(actor.item)) unfenced_.clear();
  unfenced_.add(actor, image.memory->data() + offset);
}

}  // namespace weft::check
