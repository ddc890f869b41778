// One worker's part in a checked launch: it hears of each access, and keeps the state of the group that is running.
#pragma once

#include <utility>
#include <vector>

#include "abi/gang_call.hpp"
#include "tools/check/async_copies.hpp"
#include "tools/check/group_barriers.hpp"
#include "tools/check/launch_state.hpp"
#include "tools/check/nan_origins.hpp"
#include "tools/check/orderings.hpp"
#include "tools/check/quick_cells.hpp"
#include "tools/check/sub_group_calls.hpp"
#include "tools/check/unfenced_writes.hpp"
#include "tools/check/unset_origins.hpp"
#include "tools/check/warp_stores.hpp"

namespace weft::check {

// Accesses that reach it are within their objects.
class Watcher {
 public:
  // The watcher of the launch that this thread is running.
  static inline thread_local Watcher* current = nullptr;

  explicit Watcher(const LaunchState& launch);

  // Before each piece of the launch. `recordsRuns` asks for the bytes that it touches.
  void beginPiece(uint64_t piece, bool recordsRuns);
  void endPiece();
  // How many accesses have been added to the runs.
  uint64_t recorded() const { return recorded_; }
  // Settles the counts, and adds this worker's runs to `uses`.
  void finish(std::vector<Use>& uses);

  // For kCheckShadows and kCheckWatchedSites.
  std::byte* const* shadows() const { return shadows_.data(); }
  const uint8_t* watchedSites() const { return launch_.watchedSites[recordsRuns_].data(); }

  // From the number that the kernel gives a work-item.
  Actor actor(uint32_t site, uint64_t item) const { return {site, firstItem_ + item}; }
  const ReachableSvm& svm() const { return launch_.svm; }
  IncidentLog& log() { return log_; }

  UnsetOrigins& unsetOrigins() { return unsetOrigins_; }
  NanOrigins& nanOrigins() { return nanOrigins_; }

  // Returns the bytes' shadow. `data` is what a write stores, if known.
  std::byte* access(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data = nullptr);
  // See kCheckGangAccess.
  void accessInGang(uint32_t site, uint32_t lanes, const LaneValues* operands);
  // Returns a bit for each unset component.
  uint32_t readImage(Actor actor, uint32_t object, uint32_t sampler, const ImageOperands& operands);
  void writeImage(Actor actor, uint32_t object, uint32_t level, const ImageOperands& operands);

  void fenceImages(Actor actor, uint32_t fences) {
    if (fences & kImageFence) unfenced_.fence(actor.item);
  }

  void arrive(Actor actor, uint32_t fences, uint64_t iteration) {
    fenceImages(actor, fences);
    barriers_.arrive(actor, fences, iteration);
    if (orderings_) orderings_->arriveAtBarrier(actor.item);
  }
  void resume(Actor actor) {
    if (!barriers_.resume(actor.item)) return;
    copies_.retireAwaited();
    forgetIfFenced();
    if (orderings_) orderings_->completeBarrier();
  }
  void passBarrier(uint32_t site, uint32_t fences) {
    barriers_.pass(site, fences);
    forgetIfFenced();
  }
  void arriveInSubGroup(Actor actor) { subGroupCalls_.arrive(actor); }
  void resumeInSubGroup(Actor actor, uint32_t subGroupSize, uint32_t fences);
  // Only for a launch that has Releases.
  Orderings& orderings() { return *orderings_; }
  // Returns the event.
  uint64_t copy(Actor actor, const AsyncCopyOperands& operands);
  void await(Actor actor, std::span<const uint64_t> events) { copies_.await(actor, events); }

 private:
  struct ObjectState {
    std::byte* shadow = nullptr;
    RaceCell* cells = nullptr;
    const NarrowCells* narrowCells = nullptr;
    uint64_t cellOffset = 0;
    bool isLocal = false;
    bool isRestricted = false;     // by its flags or a mapping
    std::array<ByteRuns, 2> runs;  // read, and written
  };

  void forgetIfFenced() {
    if (std::exchange(quickTime_, barriers_.passed()) != barriers_.passed()) quickCells_.forget();
  }
  void beginGroup(uint64_t group);
  // Records the accesses in the QuickCells. Returns the lanes for which those are not enough.
  template <AccessKind Kind>
  uint32_t accessQuickly(uint32_t site, uint32_t lanes, const LaneValues* operands);
  bool tryQuickCells(Actor actor, uint64_t at, uint64_t bytes, const std::byte* data);
  void record(const ObjectState& state, uint64_t at, uint64_t bytes, const std::byte* data, uint64_t record,
              Rivals& rivals) const;
  const std::byte* loadFromImage(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes);
  void storeToImage(Actor actor, uint32_t object, uint64_t offset, std::span<const std::byte> data);
  void checkPermission(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, bool writes);
  void findRaces(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data);
  bool runsInStep(uint32_t object) const;
  bool clashesInWarp(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data);
  bool isOrderedByWarp(Incident race, bool clashes);
  std::byte* standInShadow(uint64_t bytes, bool writes);
  void performCopy(Actor actor, const AsyncCopyOperands& operands);

  const LaunchState& launch_;
  const bool followsUnset_;
  IncidentLog log_;
  GroupBarriers barriers_;
  SubGroupCalls subGroupCalls_;
  std::unique_ptr<Orderings> orderings_;
  AsyncCopies copies_;
  UnfencedWrites unfenced_;
  UnsetOrigins unsetOrigins_;
  NanOrigins nanOrigins_;
  std::map<uint32_t, Incident> inStep_;  // by site, in this piece
  WarpStores warpStores_;
  uint64_t firstItem_ = 0;
  bool isCopying_ = false;
  bool recordsRuns_ = false;
  uint64_t recorded_ = 0;
  uint64_t recordingLimit_ = 0;
  std::vector<ObjectState> objects_;
  std::vector<std::byte*> shadows_;
  std::vector<std::byte> localShadow_;
  ZeroedMemory localCells_;
  std::optional<NarrowCells> localNarrowCells_;
  QuickCells quickCells_;
  uint64_t quickTime_ = 0;
  std::array<std::vector<std::byte>, 2> standIns_;  // to read, and to write
};

}  // namespace weft::check
