#include "tools/check/unset_origins.hpp"

#include <algorithm>

#include "tools/check/launch_state.hpp"

namespace weft::check {
namespace {

// For the byte that lies `bytes` into what was read.
UnsetOrigin further(UnsetOrigin origin, uint64_t bytes) {
  if (origin.isComputed() || origin.offset() + bytes >= UnsetOrigin::kNoOffset) return origin;
  return {origin.bits + bytes};
}

}  // namespace

std::optional<CarriedMarks::Spot> UnsetOrigins::spotOf(Actor actor, UnsetOrigin read) const {
  const std::vector<CheckSite>& sites = launch_.code.tables.sites;
  if (read.site() >= sites.size() || !sites[read.site()].reads) return std::nullopt;
  return launch_.spotInOwnMemory(read.object(), actor.item, read.offset());
}

// Each mark has the beginning of what was stored, so one step is enough. A vector's unset component may not be its
// first.
UnsetOrigin UnsetOrigins::beginningOf(Actor actor, UnsetOrigin origin) const {
  const std::optional<CarriedMarks::Spot> spot = spotOf(actor, origin);
  if (!spot) return origin;
  const uint64_t computed = origin.bits & UnsetOrigin::kComputed;
  if (const std::optional<CarriedMarks::Mark> mark = marks_.at(*spot))
    return {further({mark->value}, mark->offset).bits | computed};
  const std::vector<CarriedMarks::Mark> later = marks_.within(*spot, launch_.code.tables.sites[origin.site()].bytes);
  return later.empty() ? origin : UnsetOrigin{later.front().value | computed};
}

void UnsetOrigins::keep(Actor actor, uint32_t object, uint64_t offset, UnsetOrigin origin) {
  const std::optional<CarriedMarks::Spot> spot = launch_.spotInOwnMemory(object, actor.item, offset);
  // Where a sub-group has passed a value around, nothing is known of it.
  if (origin.bits == UnsetOrigin::kUnknown) origin.bits &= ~UnsetOrigin::kComputed;
  if (spot) marks_.add(*spot, launch_.code.tables.sites[actor.site].bytes, beginningOf(actor, origin).bits);
}

void UnsetOrigins::move(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, UnsetOrigin source) {
  const std::optional<CarriedMarks::Spot> to = launch_.spotInOwnMemory(object, actor.item, offset);
  if (!to) return;
  const std::optional<CarriedMarks::Spot> from = spotOf(actor, source);
  const std::vector<CarriedMarks::Mark> parts = from ? marks_.within(*from, bytes) : std::vector<CarriedMarks::Mark>();
  const std::optional<CarriedMarks::Mark> whole = from ? marks_.at(*from) : std::nullopt;
  marks_.erase(*to, bytes);
  marks_.add(
      *to, bytes,
      whole && whole->bytes - whole->offset >= bytes ? further({whole->value}, whole->offset).bits : source.bits);
  for (const CarriedMarks::Mark& part : parts)
    marks_.add({to->object, to->item, offset + part.offset}, std::min(part.bytes, bytes - part.offset), part.value);
}

void UnsetOrigins::report(Problem problem, Actor actor, uint32_t object, UnsetOrigin origin) {
  log_.add({problem, actor, object, origin.bits, beginningOf(actor, origin).bits});
}

// A kernel that knows nothing of a buffer's structs may move them as words.
bool UnsetOrigins::excusesStore(Actor actor, uint32_t object, UnsetOrigin origin) {
  const std::vector<CheckSite>& sites = launch_.code.tables.sites;
  const UnsetOrigin first = beginningOf(actor, origin);
  const bool isWordCopy = !first.isComputed() && first.site() < sites.size() &&
                          sites[actor.site].kind == CheckSite::Memory &&
                          sites[first.site()].kind == CheckSite::Memory && !sites[first.site()].isInStruct;
  const Storage* source = isWordCopy ? launch_.objects[first.object()].storage : nullptr;
  if (!source || !source->holdsStructs) {
    report(Problem::UnsetStore, actor, object, origin);
    return false;
  }
  if (Storage* target = launch_.objects[object].storage; target && !target->holdsStructs) {
    target->holdsStructs = true;
    target->recordBytes = source->recordBytes.load();
  }
  return true;
}

void UnsetOrigins::judgeBlock(Actor actor, uint32_t object, std::span<std::byte> shadow, UnsetOrigin source) {
  const auto judge = [&](std::span<std::byte> part, UnsetOrigin origin, bool isFault) {
    if (!isFault) return;
    report(Problem::UnsetStore, actor, object, origin);
    std::ranges::fill(part, kAllSet);
  };
  judge(shadow, source, !shadow.empty() && std::ranges::count(shadow, std::byte{}) == std::ssize(shadow));
  const std::optional<CarriedMarks::Spot> from = marks_.isEmpty() ? std::nullopt : spotOf(actor, source);
  if (!from) return;
  for (const CarriedMarks::Mark& member : marks_.within(*from, shadow.size())) {
    const std::span part = shadow.subspan(member.offset, std::min(member.bytes, shadow.size() - member.offset));
    judge(part, further(source, member.offset),
          UnsetOrigin{member.value}.isComputed() && std::ranges::count(part, kAllSet) != std::ssize(part));
  }
}

}  // namespace weft::check
