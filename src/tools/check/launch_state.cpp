#include "tools/check/launch_state.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "abi/address_spaces.hpp"
#include "abi/check_svm.hpp"
#include "core/image.hpp"
#include "tools/check/quick_cells.hpp"
#include "tools/check/race_proofs.hpp"
#include "tools/check/watched_commands.hpp"

namespace weft::check {
namespace {

constexpr unsigned kMaxTickBits = 10;
constexpr unsigned kMaxBarrierBits = 6;

Size3 unravel(uint64_t index, const Size3& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

// OpenCL C 1.2 has no flag for images, and its flag for global memory covers those that it has.
uint32_t fencesOfImage(const ArgInfo& arg) {
  return arg.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_WRITE ? kImageFence : kImageFence | kGlobalFence;
}

AccessKind kindOf(const CheckSite& site) {
  if (site.kind == CheckSite::Atomic) return site.writes ? AccessKind::Atomic : AccessKind::AtomicRead;
  return site.writes ? AccessKind::Write : site.seedsExchange ? AccessKind::AtomicRead : AccessKind::Read;
}

void bindMemory(LaunchObject& object, const Memory* memory) {
  object.memory = memory;
  object.storage = storageOf(memory);
  if (object.storage) object.storageOffset = object.storage->offsetOf(memory->data());
}

}  // namespace

ArgumentBounds boundsOfArgument(const KernelInfo& kernel, const KernelArguments& arguments, size_t index) {
  const Memory* memory = arguments.memory[index];
  if (kernel.args[index].kind != ArgKind::Buffer) return {memory ? memory->size() : arguments.localSizes[index]};
  const std::byte* pointer = arguments.pointer(kernel.args[index]);
  if (memory) return {memory->size(), static_cast<uint64_t>(pointer - memory->data())};
  return pointer ? ArgumentBounds{kAddressSpaceBytes, reinterpret_cast<uintptr_t>(pointer) - kNullPageBytes}
                 : ArgumentBounds{};
}

WorkItems::WorkItems(const NDRange& range, bool sharesWithinGroup)
    : globalSize_(range.globalSize),
      localSize_(sharesWithinGroup ? range.localSize : Size3{1, 1, 1}),
      offset_(range.globalOffset),
      localBits_(std::bit_width(largestGroup() - 1)) {
  for (size_t d = 0; d < 3; ++d) groupCount_[d] = (range.globalSize[d] + localSize_[d] - 1) / localSize_[d];
}

Size3 WorkItems::extentOf(const Size3& group) const {
  Size3 extent;
  for (size_t d = 0; d < 3; ++d) extent[d] = std::min(localSize_[d], globalSize_[d] - group[d] * localSize_[d]);
  return extent;
}

uint64_t WorkItems::groupSize(uint64_t item) const {
  const Size3 extent = extentOf(unravel(item >> localBits_, groupCount_));
  return extent[0] * extent[1] * extent[2];
}

unsigned WorkItems::bits() const {
  return std::bit_width(groupCount_[0] * groupCount_[1] * groupCount_[2]) + localBits_;
}

Size3 WorkItems::globalId(uint64_t item) const {
  const Size3 group = unravel(item >> localBits_, groupCount_);
  Size3 id = unravel(item & ((uint64_t{1} << localBits_) - 1), extentOf(group));
  for (size_t d = 0; d < 3; ++d) id[d] += offset_[d] + group[d] * localSize_[d];
  return id;
}

LaunchState::LaunchState(const CheckedCode& code, const NDRange& range, const KernelArguments& arguments,
                         FaultSet kinds)
    : svm(code.tables, arguments.svm),
      code{code.program, code.kernel, svm.tables()},
      kinds(kinds),
      items(range, code.kernel.sharesWithinGroup),
      range_(range) {
  if (kinds.hasAny(kRaceKinds)) {
    const unsigned siteBits = std::bit_width(code.tables.sites.size());
    if (siteBits + items.bits() > RecordLayout::kMaxIdentityBits)
      fail(CL_OUT_OF_RESOURCES, "the range ", range.globalSize, " is too large to check kernel ", code.kernel.name,
           " for data races; use a smaller one, or leave data-race out of WEFT_CHECK");
    const unsigned spareBits = RecordLayout::kMaxIdentityBits - siteBits - items.bits();
    if (code.tables.ordersAccesses) releases = std::make_unique<Releases>(items.bits(), items.localBits());
    records = {siteBits, releases ? std::min(spareBits / 2, kMaxTickBits) : std::min(spareBits / 4, kMaxBarrierBits),
               items.bits(), items.localBits()};
  }
  for (const CheckObject& object : svm.tables().objects)
    objects.push_back({object.bytes, object.space == kLocalSpace ? kLocalFence : kGlobalFence});
  for (size_t index = 0; index < arguments.memory.size(); ++index) {
    LaunchObject& object = objects[objectOfArgument(index)];
    if (code.kernel.args[index].kind == ArgKind::Image) object.fences = fencesOfImage(code.kernel.args[index]);
    object.bytes = boundsOfArgument(code.kernel, arguments, index).bytes;
    bindMemory(object, arguments.memory[index]);
  }
  for (size_t index = 0; index < svm.allocations().size(); ++index)
    bindMemory(objects[svm.objectOf(index)], svm.allocations()[index].get());
  for (const CheckSite& site : code.tables.sites) {
    sites.push_back({.kind = kindOf(site), .bytes = site.bytes});
    copiesAsynchronously_ |= site.kind == CheckSite::AsyncCopy;
  }
  layOutLocalObjects();
  findWaits();
  if (!kinds.hasAny(kRaceKinds)) return;
  findClusters();
  findPossibleRaces(range, arguments);
  chooseQuickSites();
}

std::optional<CarriedMarks::Spot> LaunchState::spotInOwnMemory(uint32_t object, uint64_t item, uint64_t offset) const {
  if (object == kUnknownObject || object >= objects.size()) return std::nullopt;
  const uint32_t space = code.tables.objects[object].space;
  if (space != kLocalSpace && space != kPrivateSpace) return std::nullopt;
  return CarriedMarks::Spot{object, space == kLocalSpace ? 0 : item, offset};
}

LaunchState::PlaceInRange LaunchState::placeInRange(uint64_t item) const {
  const Size3 id = items.globalId(item);
  PlaceInRange place{};
  for (size_t d = 3; d-- > 0;) {
    const size_t size = range_.localSize[d];
    place.group[d] = (id[d] - range_.globalOffset[d]) / size;
    place.local = place.local * std::min(size, range_.globalSize[d] - place.group[d] * size) +
                  (id[d] - range_.globalOffset[d]) % size;
  }
  return place;
}

uint64_t LaunchState::groups() const {
  uint64_t count = 1;
  for (size_t d = 0; d < 3; ++d) count *= (range_.globalSize[d] - 1) / range_.localSize[d] + 1;
  return count;
}

uint64_t LaunchState::itemsInStep(uint64_t item, uint64_t other) const {
  const PlaceInRange a = placeInRange(item);
  const PlaceInRange b = placeInRange(other);
  return a.group == b.group ? std::bit_ceil((a.local ^ b.local) + 1) : UINT64_MAX;
}

void LaunchState::findWaits() {
  const std::vector<CheckSite>& all = code.tables.sites;
  std::vector<bool> isAwaited(objects.size());
  for (const CheckSite& site : all)
    for (const uint32_t object : site.objects)
      isAwaited[object] = isAwaited[object] || site.wait == CheckSite::ForValue;
  for (size_t site = 0; site < all.size(); ++site) {
    sites[site].concernsWaits = all[site].wait != CheckSite::NoWait ||
                                (all[site].writes && std::ranges::any_of(all[site].objects, [&](uint32_t object) {
                                   return isAwaited[object];
                                 }));
    if (sites[site].concernsWaits && !waits) waits = std::make_unique<Waits>();
  }
}

void LaunchState::layOutLocalObjects() {
  for (size_t index = 0; index < objects.size(); ++index) {
    if (code.tables.objects[index].space != kLocalSpace) continue;
    objects[index].cellOffset = localBytes;
    localBytes += objects[index].bytes + -objects[index].bytes % RaceCell::kWordBytes;
  }
}

void LaunchState::findClusters() {
  std::vector<uint32_t> order;
  for (uint32_t object = 0; object < objects.size(); ++object)
    if (objects[object].memory)
      order.push_back(object);
    else if (object >= objectOfArgument(code.kernel.args.size()) && code.tables.objects[object].space == kGlobalSpace)
      clusters_.push_back({{object}, objects[object].bytes});
  const auto startOf = [&](uint32_t object) { return reinterpret_cast<uintptr_t>(objects[object].memory->data()); };
  std::ranges::sort(order, {}, startOf);

  for (auto next = order.begin(); next != order.end();) {
    const uintptr_t start = startOf(*next);
    Cluster& cluster = clusters_.emplace_back(Cluster{.bytes = 1});
    for (; next != order.end() && startOf(*next) - start < cluster.bytes; ++next) {
      cluster.objects.push_back(*next);
      objects[*next].cellOffset = startOf(*next) - start;
      cluster.bytes = std::max(cluster.bytes, objects[*next].cellOffset + objects[*next].bytes);
    }
  }
}

bool LaunchState::touchesPartsOfWords(const SiteInMemory& access) const {
  const CheckSite& site = code.tables.sites[access.site];
  const Memory* memory = objects[access.object].memory;
  const bool isTexel = site.kind == CheckSite::Image && memory;
  return (isTexel ? static_cast<const Image*>(memory)->format().texelBytes() : site.bytes) % RaceCell::kWordBytes != 0;
}

void LaunchState::findPossibleRaces(const NDRange& range, const KernelArguments& arguments) {
  const CheckTables& tables = code.tables;
  const IndexForms forms(tables, range, arguments);
  std::vector<bool> mayRace(sites.size());
  // Returns whether any of them may race, and whether one that may is narrow.
  const auto judge = [&](const std::vector<SiteInMemory>& accesses, bool isLocal) {
    // A copy is made by one work-item for all, and at a time of its own.
    if (copiesAsynchronously_ &&
        std::ranges::any_of(accesses, [&](const SiteInMemory& each) { return tables.sites[each.site].writes; }))
      for (const SiteInMemory& access : accesses) mayRace[access.site] = true;
    markPossibleRaces(accesses, tables, forms, isLocal, mayRace);
    std::pair<bool, bool> verdict;
    for (const SiteInMemory& access : accesses)
      if (mayRace[access.site]) verdict = {true, verdict.second || touchesPartsOfWords(access)};
    return verdict;
  };
  const auto accessOf = [&](uint32_t site, uint32_t object) {
    return SiteInMemory{site, object, objects[object].cellOffset, objects[object].bytes};
  };

  std::vector<std::vector<SiteInMemory>> byObject(objects.size());
  for (uint32_t site = 0; site < sites.size(); ++site)
    for (const uint32_t object : tables.sites[site].objects) byObject[object].push_back(accessOf(site, object));
  for (Cluster& cluster : clusters_) {
    std::vector<SiteInMemory> accesses;
    const auto add = [&](uint32_t object) {
      accesses.insert(accesses.end(), byObject[object].begin(), byObject[object].end());
    };
    std::ranges::for_each(cluster.objects, add);
    if (std::ranges::max(cluster.objects) >= svm.objectOf(0)) add(kUnknownObject);
    std::tie(cluster.mayRace, cluster.isNarrow) = judge(accesses, false);
  }
  for (const std::vector<uint32_t>& interval : tables.intervals) {
    std::map<uint32_t, std::vector<SiteInMemory>> inInterval;
    for (const uint32_t site : interval)
      for (const uint32_t object : tables.sites[site].objects)
        if (tables.objects[object].space == kLocalSpace) inInterval[object].push_back(accessOf(site, object));
    for (const auto& [object, accesses] : inInterval) {
      const auto [races, isNarrow] = judge(accesses, true);
      localMayRace |= races;
      localIsNarrow |= isNarrow;
    }
  }
  for (size_t site = 0; site < sites.size(); ++site) sites[site].mayRace = mayRace[site];
}

// Quick cells keep no time but the epoch, so every barrier must start one.
void LaunchState::chooseQuickSites() {
  const std::vector<CheckSite>& all = code.tables.sites;
  usesQuickCells = localMayRace && !releases && !copiesAsynchronously_ && all.size() <= QuickCells::kMaxSites &&
                   std::ranges::none_of(all, [](const CheckSite& site) {
                     return site.kind == CheckSite::Barrier && (site.fences & kLocalFence) == 0;
                   });
  const auto isLocal = [&](uint32_t object) { return code.tables.objects[object].space == kLocalSpace; };
  for (size_t index = 0; index < all.size() && usesQuickCells; ++index) {
    LaunchSite& site = sites[index];
    site.isQuick = site.mayRace && !site.concernsWaits && !code.kernel.stepping.inLocal && !isAtomic(site.kind) &&
                   site.bytes != 0 && site.bytes % RaceCell::kWordBytes == 0 &&
                   std::ranges::all_of(all[index].objects, isLocal);
  }
}

bool LaunchState::needsWatching(uint32_t site, uint32_t object) const {
  const CheckSite& given = code.tables.sites[site];
  const LaunchObject& target = objects[object];
  if (sites[site].mayRace || sites[site].concernsWaits || copiesAsynchronously_) return true;
  if (!target.storage) return false;
  const cl_mem_flags flags = target.memory->flags();
  return !target.mappings.empty() || (given.writes && (flags & CL_MEM_READ_ONLY)) ||
         (given.reads && (flags & CL_MEM_WRITE_ONLY)) || (given.kind == CheckSite::Image && !target.isSetImage);
}

void LaunchState::prepare() {
  mayRaceWithCommands = commandsMayRace();
  for (size_t index = 0; index < objects.size(); ++index) {
    LaunchObject& object = objects[index];
    if (!object.storage) continue;
    object.mappings = object.storage->mappings();
    object.isSetImage =
        !object.memory->isBuffer() && object.storage->coversTexels(*static_cast<const Image*>(object.memory));
    if (kinds.has(Fault::Unwritten) && code.tables.objects[index].mayBeWritten)
      object.storage->noteWriter(concat("kernel `", code.kernel.name, "`, with the global size ", range_.globalSize));
  }
  for (const Cluster& cluster : clusters_) {
    if (!cluster.mayRace) continue;
    auto* cells = cells_.emplace_back(RaceCell::bytesFor(cluster.bytes)).data<RaceCell>();
    const NarrowCells* narrow = cluster.isNarrow ? &narrowCells_.emplace_back(cluster.bytes) : nullptr;
    for (const uint32_t object : cluster.objects) {
      objects[object].cells = cells;
      objects[object].narrowCells = narrow;
    }
  }
  watchedSites.fill(std::vector<uint8_t>(sites.size()));
  for (uint32_t site = 0; site < sites.size(); ++site)
    for (const uint32_t object : code.tables.sites[site].objects) {
      Storage* storage = objects[object].storage;
      if (const CheckSite& given = code.tables.sites[site]; storage && given.writes) {
        if (given.isInStruct) storage->holdsStructs = true;
        if (given.recordBytes != 0) storage->recordBytes = given.recordBytes;
      }
      watchedSites[0][site] |= needsWatching(site, object);
      watchedSites[1][site] |= watchedSites[0][site] || storage;
    }
}

}  // namespace weft::check
