#include "tools/check/watcher.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "abi/address_spaces.hpp"
#include "core/texel_codec.hpp"
#include "tools/check/texels.hpp"

namespace weft::check {
namespace {

constexpr std::byte kAllSet{0xff};

std::array<uint32_t, 4> floatsFromHalves(std::array<uint32_t, 4> color) {
  for (uint32_t& component : color) component = std::bit_cast<uint32_t>(cl_half_to_float(component));
  return color;
}

}  // namespace

Watcher::Watcher(const LaunchState& launch)
    : launch_(launch),
      followsUnset_(launch.kinds.has(Fault::Uninitialized)),
      log_(launch),
      barriers_(launch, log_),
      subGroupCalls_(log_),
      orderings_(launch.releases ? std::make_unique<Orderings>(launch, barriers_) : nullptr),
      copies_(launch, log_),
      objects_(launch.objects.size()) {
  for (size_t index = 0; index < objects_.size(); ++index) {
    const LaunchObject& object = launch.objects[index];
    objects_[index].cells = object.cells;
    if (!object.storage) continue;
    objects_[index] = {
        .shadow = followsUnset_ ? object.storage->shadow() + object.storageOffset : nullptr,
        .cells = object.cells,
        .cellOffset = object.cellOffset,
        .isRestricted = (object.memory->flags() & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) || !object.mappings.empty(),
        .readsNeedOnlyCells = followsUnset_ && !(object.memory->flags() & CL_MEM_WRITE_ONLY) && object.mappings.empty(),
        .isPlainImage = !object.cells && object.mappings.empty() && !(object.memory->flags() & CL_MEM_WRITE_ONLY) &&
                        (!followsUnset_ || object.storage->isSetImage())};
  }
  placeLocalShadows();
  if (!launch.keepsRuns) return;
  runs_.resize(objects_.size());
  for (ObjectState& object : objects_)
    if (!object.isLocal) object.readsNeedOnlyCells = object.isPlainImage = false;
}

void Watcher::placeLocalShadows() {
  uint64_t bytes = 0;
  for (size_t index = 0; index < objects_.size(); ++index) {
    objects_[index].isLocal = launch_.code.tables.objects[index].space == kLocalSpace;
    if (!objects_[index].isLocal) continue;
    objects_[index].cellOffset = bytes;
    bytes += launch_.objects[index].bytes + -launch_.objects[index].bytes % RaceCell::kWordBytes;
  }
  if (followsUnset_) localShadow_.resize(bytes);
  if (launch_.kinds.has(Fault::DataRace)) localCells_ = ZeroedMemory(RaceCell::bytesFor(bytes));
  for (ObjectState& object : objects_) {
    if (!object.isLocal) continue;
    object.shadow = followsUnset_ ? localShadow_.data() + object.cellOffset : nullptr;
    object.cells = localCells_.data<RaceCell>();
    object.readsNeedOnlyCells = followsUnset_;
  }
}

void Watcher::beginGroup(uint64_t group) {
  firstItem_ = group << launch_.items.localBits();
  const uint64_t items = launch_.items.groupSize(firstItem_);
  barriers_.beginGroup(firstItem_, items);
  copies_.beginGroup(firstItem_, items);
  unfenced_.clear();
  if (launch_.code.kernel.hasCollectives) subGroupCalls_.beginGroup(firstItem_, items);
  if (orderings_) orderings_->beginGroup(firstItem_);
  std::ranges::fill(localShadow_, std::byte{});
}

void Watcher::resumeInSubGroup(Actor actor, uint32_t subGroupSize, uint32_t fences) {
  const auto [first, count] = subGroupCalls_.resume(actor, subGroupSize);
  if (orderings_ && fences != 0) orderings_->completeSubGroupBarrier(first, count, fences);
}

void Watcher::finish(std::vector<Use>& uses) {
  for (size_t index = 0; index < runs_.size(); ++index) {
    const LaunchObject& object = launch_.objects[index];
    for (const bool writes : {false, true}) {
      if (!object.storage || touched(index, writes).isEmpty()) continue;
      runs_[index][writes].settle();
      uses.push_back({object.storage, touched(index, writes).hull(object.storageOffset), writes,
                      std::make_shared<ByteRuns>(runs_[index][writes])});
    }
  }
  log_.finish();
}

std::byte* Watcher::examine(Actor actor, AccessKind kind, uint32_t object, uint64_t offset, uint64_t bytes,
                            const std::byte* data) {
  const ObjectState& state = objects_[object];
  const bool writes = isWrite(kind);
  if (!runs_.empty() && !state.isLocal)
    runs_[object][writes].add(launch_.objects[object].storageOffset + offset, bytes);
  if (state.isRestricted) checkPermission(actor, object, offset, bytes, writes);
  const bool collides = copies_.areInFlight() && copies_.collides(actor, object, offset, bytes, writes);
  if (state.cells && !collides) findRaces(actor, kind, object, offset, bytes, data);
  return state.shadow ? state.shadow + offset : standInShadow(bytes, writes);
}

[[gnu::noinline]] void Watcher::checkPermission(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes,
                                                bool writes) {
  const LaunchObject& given = launch_.objects[object];
  const cl_mem_flags flags = given.memory->flags();
  const bool reads = launch_.code.tables.sites[actor.site].reads;
  if (flags & CL_MEM_READ_ONLY ? writes : (flags & CL_MEM_WRITE_ONLY) && reads)
    log_.add({Problem::ForbiddenAccess, actor, object, offset, (flags & CL_MEM_READ_ONLY) != 0});
  for (const Mapping& mapping : given.mappings)
    if ((writes || mapping.forWriting) &&
        mapping.region.overlaps(ByteRegion::linear(given.storageOffset + offset, bytes)))
      return log_.add({Problem::MappedAccess, actor, object, offset, writes});
}

void Watcher::findRaces(Actor actor, AccessKind kind, uint32_t object, uint64_t offset, uint64_t bytes,
                        const std::byte* data) {
  if (barriers_.isScrambled()) return;
  const ObjectState& state = objects_[object];
  const RecordLayout& layout = launch_.records;
  const uint32_t fences = launch_.objects[object].fences;
  const unsigned memory = std::countr_zero(fences);
  const Orderings* orderings = std::has_single_bit(fences) ? orderings_.get() : nullptr;
  const uint64_t time = orderings ? orderings->now(actor.item, memory) : layout.startOf(barriers_.epoch(fences));
  uint64_t record = layout.record(kind, actor.site, time, actor.item);
  if (orderings && isAtomic(kind) && orderings->isWithinGroup()) record |= RecordLayout::kWithinGroup;
  Rivals rivals;
  recordAccess(layout, state.cells, state.cellOffset + offset, bytes, data, {record, state.isLocal, isCopying_},
               rivals);
  for (const uint64_t rival : std::span(rivals.records).first(rivals.count))
    if (!orderings || !orderings->precedes(rival, memory, actor.item))
      log_.add({Problem::Race, actor, object, offset, 0, Actor{layout.site(rival), layout.item(rival)}});
}

// For memory that has no shadow: reads find it set, and writes go nowhere.
[[gnu::noinline]] std::byte* Watcher::standInShadow(uint64_t bytes, bool writes) {
  if (!followsUnset_) return nullptr;
  std::vector<std::byte>& bits = standIns_[writes];
  if (bits.size() < bytes) bits.resize(bytes, kAllSet);
  return bits.data();
}

void Watcher::requireAnySet(Actor actor, uint32_t object, std::span<std::byte> shadow, UnsetOrigin origin) {
  if (shadow.empty() || std::ranges::any_of(shadow, [](std::byte bits) { return bits != std::byte{}; })) return;
  log_.add({Problem::UnsetStore, actor, object, origin.bits});
  std::ranges::fill(shadow, kAllSet);
}

uint32_t Watcher::examineTexels(Actor actor, uint32_t object, uint32_t sampler, const ImageOperands& operands) {
  const auto& image = static_cast<const Image&>(*launch_.objects[object].memory);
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
    if (operands.unsetBits[0] != 0) log_.add({Problem::UnsetStore, actor, object, operands.unsetOrigin});
    return storeToImage(actor, object, word.offset,
                        std::as_bytes(std::span(operands.color)).subspan(word.skipped, word.bytes));
  }
  const std::optional<uint64_t> offset = texelWritten(image, level, operands.coordinates);
  if (!offset) return;
  const uint32_t stored = storedComponents(image.format());
  uint32_t unset = 0;
  for (unsigned component = 0; component < 4; ++component)
    if (stored >> component & 1) unset |= operands.unsetBits[component];
  if (unset != 0) log_.add({Problem::UnsetStore, actor, object, operands.unsetOrigin});
  const std::array<uint32_t, 4> color = form == 'h' ? floatsFromHalves(operands.color) : operands.color;
  const TexelBytes texel = packTexel(image.format(), color.data());
  storeToImage(actor, object, *offset, std::span(texel).first(image.format().texelBytes()));
}

const std::byte* Watcher::loadFromImage(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes) {
  if (const std::optional<Actor> write = unfenced_.find(actor.item, launch_.objects[object].memory->data() + offset))
    log_.add({Problem::Race, actor, object, offset, 0, write});
  return access(actor, AccessKind::Read, object, offset, bytes);
}

void Watcher::storeToImage(Actor actor, uint32_t object, uint64_t offset, std::span<const std::byte> data) {
  if (std::byte* bits = access(actor, AccessKind::Write, object, offset, data.size(), data.data()))
    std::fill_n(bits, data.size(), kAllSet);
  const LaunchObject& image = launch_.objects[object];
  if (!image.cells || image.fences != kImageFence) return;
  // Work-items that share nothing run one after another, and no group's start clears the list.
  if (!launch_.code.kernel.sharesWithinGroup && unfenced_.hasOthersThan(actor.item)) unfenced_.clear();
  unfenced_.add(actor, image.memory->data() + offset);
}

uint64_t Watcher::copy(Actor actor, const AsyncCopyOperands& operands) {
  const AsyncCopies::Call call = copies_.join(actor, operands);
  if (call.startsCopy) {
    isCopying_ = true;
    performCopy(actor, operands);
    isCopying_ = false;
    copies_.start(actor, operands, call.event);
  }
  return call.event;
}

void Watcher::performCopy(Actor actor, const AsyncCopyOperands& operands) {
  const CheckSite& site = launch_.code.tables.sites[actor.site];
  const uint64_t bytes = site.bytes;
  const Actor reader{actor.site + 1, actor.item};
  const auto& [to, from, count, event] = operands;
  for (uint64_t index = 0; index < count; ++index) {
    const uint64_t toStep = index * to.stride * bytes;
    const uint64_t fromStep = index * from.stride * bytes;
    const std::byte* data = from.data + fromStep;
    const std::byte* source = access(reader, AccessKind::Read, from.object, from.offset + fromStep, bytes);
    std::byte* target = access(actor, AccessKind::Write, to.object, to.offset + toStep, bytes, data);
    std::memcpy(to.data + toStep, data, bytes);
    if (!followsUnset_) continue;
    std::memcpy(target, source, bytes);
    if (!objects_[to.object].isLocal && !site.copiesStruct)
      requireAnySet(actor, to.object, {target, bytes},
                    UnsetOrigin::of(reader.site, from.object, from.offset + fromStep));
  }
}

}  // namespace weft::check
