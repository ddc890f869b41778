#include "tools/check/watcher.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "abi/address_spaces.hpp"
#include "abi/device_limits.hpp"

namespace weft::check {
namespace {

constexpr uint64_t kWordBytes = RaceCell::kWordBytes;
constexpr uint64_t kOffsetMask = (uint64_t{1} << kGangOffsetBits) - 1;
// How many accesses a sampled piece may add to the launch's footprint.
constexpr uint64_t kMaxRecordedInPiece = 1 << 16;

// As on some of AMD's GPUs.
constexpr uint64_t kWidestWarp = 64;

// The operands of kCheckGangAccess.
enum GangOperand : uint8_t { kItem, kPlace, kStored };

// If all lanes store one value of up to 8 bytes to one place, keeps only two: more would find no other race.
uint32_t withoutRepeats(uint32_t lanes, const LaneValues* operands) {
  if ((lanes & (lanes + 1)) != 0) return lanes;
  for (int lane = 1; lane < std::countr_one(lanes); ++lane)
    if (operands[kPlace][lane] != operands[kPlace][0] || operands[kStored][lane] != operands[kStored][0]) return lanes;
  return lanes & 3;
}

}  // namespace

Watcher::Watcher(const LaunchState& launch)
    : launch_(launch),
      followsUnset_(launch.kinds.hasAny(kShadowedKinds)),
      log_(launch),
      barriers_(launch, log_),
      subGroupCalls_(log_),
      orderings_(launch.releases ? std::make_unique<Orderings>(launch, barriers_) : nullptr),
      copies_(launch, log_),
      unsetOrigins_(launch, log_),
      nanOrigins_(launch, log_),
      localShadow_((followsUnset_ ? launch.localBytes : 0) + 2 * kMemorySlack),
      localCells_(launch.localMayRace ? RaceCell::bytesFor(launch.localBytes) : 0),
      quickCells_(launch.usesQuickCells ? launch.localBytes / kWordBytes : 0) {
  if (launch.localIsNarrow) localNarrowCells_.emplace(launch.localBytes);
  for (size_t index = 0; index < launch.objects.size(); ++index) {
    const LaunchObject& object = launch.objects[index];
    ObjectState& state =
        objects_.emplace_back(ObjectState{nullptr, object.cells, object.narrowCells, object.cellOffset});
    state.isLocal = launch.code.tables.objects[index].space == kLocalSpace;
    if (state.isLocal) {
      state.shadow = followsUnset_ ? &localShadow_[kMemorySlack + object.cellOffset] : nullptr;
      state.cells = localCells_.data<RaceCell>();
      state.narrowCells = localNarrowCells_ ? &*localNarrowCells_ : nullptr;
    } else if (object.storage) {
      state.shadow = followsUnset_ ? object.storage->shadow() + object.storageOffset : nullptr;
      state.isRestricted =
          (object.memory->flags() & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) || !object.mappings.empty();
    }
    // A null argument has no shadow, but a vector's idle lanes may read from its start.
    shadows_.push_back(state.shadow ? state.shadow : &localShadow_[kMemorySlack]);
  }
}

void Watcher::beginPiece(uint64_t piece, bool recordsRuns) {
  recordsRuns_ = recordsRuns;
  recordingLimit_ = !recordsRuns ? 0 : std::max(launch_.accessesToRecord(), recorded_ + kMaxRecordedInPiece);
  unsetOrigins_.forget();
  nanOrigins_.forget();
  if (launch_.code.kernel.sharesWithinGroup) beginGroup(piece);
}

void Watcher::beginGroup(uint64_t group) {
  quickCells_.forget();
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
  for (size_t index = 0; index < objects_.size(); ++index)
    for (const bool writes : {false, true}) {
      ByteRuns& runs = objects_[index].runs[writes];
      if (!launch_.objects[index].storage || runs.isEmpty()) continue;
      runs.settle();
      Use& use = uses.emplace_back(Use{launch_.objects[index].storage, runs.hull(), writes});
      if (!runs.isOneRun()) use.runs = std::make_shared<ByteRuns>(std::move(runs));
    }
  log_.finish();
}

std::byte* Watcher::access(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data) {
  if (object == kUnknownObject) launch_.svm.resolve(object, offset, bytes);
  ObjectState& state = objects_[object];
  const LaunchSite& site = launch_.sites[actor.site];
  const bool writes = isWrite(site.kind);
  if (recorded_ < recordingLimit_ && !state.isLocal && bytes != 0) {
    ++recorded_;
    state.runs[writes].add(launch_.objects[object].storageOffset + offset, bytes);
  }
  if (state.isRestricted) checkPermission(actor, object, offset, bytes, writes);
  if (site.concernsWaits) launch_.waits->note(launch_, actor, object, offset, log_);
  const bool collides = copies_.areInFlight() && copies_.collides(actor, object, offset, bytes, writes);
  if (site.mayRace && state.cells && !collides && !barriers_.isScrambled())
    findRaces(actor, object, offset, bytes, data);
  return state.shadow ? state.shadow + offset : standInShadow(bytes, writes);
}

template <AccessKind Kind>
uint32_t Watcher::accessQuickly(uint32_t site, uint32_t lanes, const LaneValues* operands) {
  const uint64_t words = launch_.sites[site].bytes / kWordBytes;
  const ObjectState* objects = objects_.data();
  const QuickCells::View cells = quickCells_.view();
  if (Kind == AccessKind::Write && words <= 2) lanes = withoutRepeats(lanes, operands);
  uint32_t left = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    const uint64_t place = operands[kPlace][lane];
    const uint64_t at = objects[place >> kGangOffsetBits].cellOffset + (place & kOffsetMask);
    const auto item = static_cast<uint16_t>(operands[kItem][lane]);
    const auto touch = [&](uint64_t word) {
      if constexpr (Kind == AccessKind::Read) return cells.read(at / kWordBytes + word, item, site);
      return cells.write(at / kWordBytes + word, item, site, operands[kStored + word / 2][lane] >> word % 2 * 32);
    };
    bool isDone = at % kWordBytes == 0 && touch(0);
    for (uint64_t word = 1; word < words && isDone; ++word) isDone = touch(word);
    if (!isDone) [[unlikely]]
      left |= 1U << lane;
  }
  return left;
}

void Watcher::accessInGang(uint32_t site, uint32_t lanes, const LaneValues* operands) {
  const LaunchSite& given = launch_.sites[site];
  if (given.isQuick)
    lanes = given.kind == AccessKind::Read ? accessQuickly<AccessKind::Read>(site, lanes, operands)
                                           : accessQuickly<AccessKind::Write>(site, lanes, operands);
  else if (recorded_ >= recordingLimit_ && launch_.watchedSites[0][site] == 0)
    return;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    std::array<uint64_t, kMaxGangStoreBytes / sizeof(uint64_t)> stored;
    for (uint64_t piece = 0; given.kind == AccessKind::Write && piece * sizeof(uint64_t) < given.bytes; ++piece)
      stored[piece] = operands[kStored + piece][lane];
    const uint64_t place = operands[kPlace][lane];
    access(actor(site, operands[kItem][lane]), place >> kGangOffsetBits, place & kOffsetMask, given.bytes,
           given.kind == AccessKind::Write ? reinterpret_cast<const std::byte*>(stored.data()) : nullptr);
  }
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

bool Watcher::tryQuickCells(Actor actor, uint64_t at, uint64_t bytes, const std::byte* data) {
  const LaunchSite& site = launch_.sites[actor.site];
  if (isAtomic(site.kind) || (at | bytes) % kWordBytes != 0) return false;
  const QuickCells::View cells = quickCells_.view();
  const auto item = static_cast<uint16_t>(actor.item - firstItem_);
  for (uint64_t done = 0; done < bytes; done += kWordBytes) {
    uint32_t value = 0;
    if (data) std::memcpy(&value, data + done, sizeof value);
    const uint64_t word = (at + done) / kWordBytes;
    if (!(site.kind == AccessKind::Read ? cells.read(word, item, actor.site)
                                        : cells.write(word, item, actor.site, value)))
      return false;
  }
  return true;
}

void Watcher::record(const ObjectState& state, uint64_t at, uint64_t bytes, const std::byte* data, uint64_t record,
                     Rivals& rivals) const {
  const RaceAccess access{record, state.isLocal, isCopying_};
  recordAccess(launch_.records, state.cells, at, bytes, data, access, rivals);
  if (state.narrowCells) state.narrowCells->record(launch_.records, at, bytes, data, access, rivals);
}

void Watcher::findRaces(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data) {
  const ObjectState& state = objects_[object];
  const uint64_t at = state.cellOffset + offset;
  const bool clashes = runsInStep(object) && clashesInWarp(actor, object, offset, bytes, data);
  const bool mayBeQuick = state.isLocal && quickCells_;
  if (mayBeQuick && tryQuickCells(actor, at, bytes, data)) return;

  const RecordLayout& layout = launch_.records;
  const AccessKind kind = launch_.sites[actor.site].kind;
  const uint32_t fences = launch_.objects[object].fences;
  const unsigned memory = std::countr_zero(fences);
  const Orderings* orderings = std::has_single_bit(fences) ? orderings_.get() : nullptr;
  const uint64_t time =
      orderings ? orderings->now(actor.item, memory) : layout.timeAt(barriers_.epoch(fences), barriers_.passed());
  for (uint64_t word = at / kWordBytes; mayBeQuick && word * kWordBytes < at + bytes; ++word)
    quickCells_.handOver(word, [&](AccessKind earlier, uint64_t item, uint32_t site, uint32_t value) {
      Rivals none;
      record(state, word * kWordBytes, kWordBytes, reinterpret_cast<const std::byte*>(&value),
             layout.record(earlier, site, time, firstItem_ + item), none);
    });

  uint64_t own = layout.record(kind, actor.site, time, actor.item);
  if (orderings && launch_.code.tables.sites[actor.site].kind == CheckSite::Atomic && orderings->isWithinGroup())
    own |= RecordLayout::kWithinGroup;
  Rivals rivals;
  record(state, at, bytes, data, own, rivals);
  for (const uint64_t rival : std::span(rivals.records).first(rivals.count)) {
    if (orderings && orderings->precedes(rival, memory, actor.item)) continue;
    const bool isPastBarrier = !orderings && layout.sameGroupAndEpoch(own, rival) && layout.time(rival) != time;
    const Incident race{
        isPastBarrier ? Problem::UnfencedRace : Problem::Race, actor, object, offset, barriers_.lastSite(),
        Actor{layout.site(rival), layout.item(rival)}};
    if (isPastBarrier || !isOrderedByWarp(race, clashes)) log_.add(race);
  }
}

bool Watcher::runsInStep(uint32_t object) const {
  const Stepping& stepping = launch_.code.kernel.stepping;
  return objects_[object].isLocal ? stepping.inLocal : stepping.inGlobal;
}

// Whether another work-item of the warp stores a different value there in the same step. Equal values are reported
// here if the site is an update such as `++`, as equal stores are otherwise no race.
bool Watcher::clashesInWarp(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data) {
  const AccessKind kind = launch_.sites[actor.site].kind;
  if (isAtomic(kind) || isCopying_) return false;
  std::optional<WarpStores::Store> own;
  if (isWrite(kind))
    own = {actor.item, object, offset,
           std::hash<std::string_view>()({reinterpret_cast<const char*>(data), data ? bytes : 0})};
  const std::optional<WarpStores::Store> other =
      warpStores_.note(launch_.placeInRange(actor.item).local, actor.site, own);
  if (!own || !other) return false;
  if (launch_.code.tables.sites[actor.site].updates && other->value == own->value)
    log_.add({Problem::Race, actor, object, offset, barriers_.lastSite(), Actor{actor.site, other->item}});
  return other->value != own->value;
}

// Also notes a race that some GPU's warps would order. Two that store in one step race even there.
bool Watcher::isOrderedByWarp(Incident race, bool clashes) {
  const bool isInStep = runsInStep(race.object);
  const std::vector<CheckSite>& sites = launch_.code.tables.sites;
  if (!isInStep && !launch_.kinds.has(Fault::Warp)) return false;
  if ((race.actor.site == race.other->site && (clashes || !isInStep)) || race.actor.item == race.other->item ||
      isCopying_ || sites[race.other->site].kind == CheckSite::AsyncCopy ||
      sites[race.actor.site].kind == CheckSite::Image)
    return false;
  race.problem = Problem::NeedsStep;
  race.second = launch_.itemsInStep(race.actor.item, race.other->item);
  if (race.second > kWidestWarp) return false;
  Incident& widest = inStep_.try_emplace(race.actor.site, race).first->second;
  if (race.second > widest.second) widest = race;
  return isInStep && race.second <= kWarpSize;
}

// A finding is made of its first incident, which must be the one that needs the most work-items in step.
void Watcher::endPiece() {
  copies_.endGroup();
  for (const auto& [site, incident] : inStep_) log_.add(incident);
  inStep_.clear();
  warpStores_.clear();
}

// For memory that has no shadow: reads find it set, and writes go nowhere.
[[gnu::noinline]] std::byte* Watcher::standInShadow(uint64_t bytes, bool writes) {
  if (!followsUnset_) return nullptr;
  std::vector<std::byte>& bits = standIns_[writes];
  if (bits.size() < bytes) bits.resize(bytes, kAllSet);
  return bits.data();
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
    const std::byte* source = access(reader, from.object, from.offset + fromStep, bytes);
    std::byte* target = access(actor, to.object, to.offset + toStep, bytes, data);
    std::memcpy(to.data + toStep, data, bytes);
    nanOrigins_.move(actor, to.object, to.offset + toStep, bytes, from.object, from.offset + fromStep);
    if (!followsUnset_) continue;
    std::memcpy(target, source, bytes);
    if (std::count(target, target + bytes, kAllSet) == static_cast<ptrdiff_t>(bytes)) continue;
    const UnsetOrigin origin = UnsetOrigin::of(reader.site, from.object, from.offset + fromStep);
    if (objects_[to.object].isLocal)
      unsetOrigins_.move(actor, to.object, to.offset + toStep, bytes, origin);
    else if (!site.copiesStruct)
      unsetOrigins_.judgeBlock(actor, to.object, {target, bytes}, origin);
  }
}

}  // namespace weft::check
