#include "tools/check/nan_origins.hpp"

#include <cstring>

#include "core/image.hpp"
#include "core/texel_codec.hpp"
#include "tools/check/launch_state.hpp"

namespace weft::check {
namespace {

// A token is one more than the site, above this many bits of the place in its ring.
constexpr unsigned kRingBits = 12;
constexpr uint32_t kRingSize = 1 << kRingBits;
static_assert(UnsetOrigin::kSiteBits + kRingBits < 32);

bool isNotFinite(const std::byte* real, uint64_t bytes) {
  const uint64_t exponent = bytes == 2 ? 0x7c00 : bytes == 4 ? 0x7f800000 : 0x7ff0000000000000;
  uint64_t bits = 0;
  std::memcpy(&bits, real, bytes);
  return (bits & exponent) == exponent;
}

}  // namespace

uint32_t NanOrigins::make(Actor actor, const NanOperands& operands) {
  Makings& makings = bySite_[actor.site];
  const uint32_t place = makings.count++ % kRingSize;
  if (place == makings.ring.size()) makings.ring.emplace_back();
  makings.ring[place] = {actor.item, operands};
  return (actor.site + 1) << kRingBits | place;
}

void NanOrigins::report(Actor store, uint32_t object, uint32_t token) {
  const uint32_t site = (token >> kRingBits) - 1;
  const auto makings = bySite_.find(site);
  // An unset component may have any bits.
  if (makings == bySite_.end() || token % kRingSize >= makings->second.ring.size()) return;
  const Making& making = makings->second.ring[token % kRingSize];
  log_.add({.problem = Problem::Nan,
            .actor = {site, making.item},
            .object = object,
            .first = store.site,
            .operands = &making.operands});
}

void NanOrigins::store(Actor actor, uint32_t object, uint64_t offset, std::span<const uint32_t> tokens) {
  const CheckSite& site = launch_.code.tables.sites[actor.site];
  const uint64_t bytes = site.bytes / tokens.size();
  const uint32_t kept = site.kind == CheckSite::Image
                            ? storedComponents(static_cast<const Image*>(launch_.objects[object].memory)->format())
                            : UINT32_MAX;
  for (size_t component = 0; component < tokens.size(); ++component)
    if (const auto spot = launch_.spotInOwnMemory(object, actor.item, offset + component * bytes))
      marks_.add(*spot, bytes, tokens[component]);
    else if (tokens[component] != 0 && (kept >> component & 1) != 0)
      return report(actor, object, tokens[component]);
}

void NanOrigins::load(Actor actor, uint32_t object, uint64_t offset, std::span<uint32_t> tokens) const {
  const uint64_t bytes = launch_.code.tables.sites[actor.site].bytes / tokens.size();
  for (size_t component = 0; component < tokens.size(); ++component) {
    const auto spot = launch_.spotInOwnMemory(object, actor.item, offset + component * bytes);
    const auto mark = spot ? marks_.at(*spot) : std::nullopt;
    tokens[component] = mark ? mark->value : 0;
  }
}

void NanOrigins::move(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, uint32_t source,
                      uint64_t sourceOffset) {
  if (marks_.isEmpty()) return;
  const auto to = launch_.spotInOwnMemory(object, actor.item, offset);
  const auto from = launch_.spotInOwnMemory(source, actor.item, sourceOffset);
  const std::vector<CarriedMarks::Mark> members =
      from ? marks_.within(*from, bytes) : std::vector<CarriedMarks::Mark>();
  if (to) marks_.erase(*to, bytes);
  const Memory* buffer = launch_.objects[object].memory;
  for (const CarriedMarks::Mark& member : members)
    if (to) marks_.add({to->object, to->item, offset + member.offset}, member.bytes, member.value);
    // A finite number may have taken the member's place since.
    else if (buffer && member.value != 0 && member.offset + member.bytes <= bytes &&
             isNotFinite(buffer->data() + offset + member.offset, member.bytes))
      report(actor, object, member.value);
}

}  // namespace weft::check
