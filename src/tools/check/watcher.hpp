// One worker's part in a checked launch: it hears of each access, and keeps the state of the group that is running.
#pragma once

#include <vector>

#include "tools/check/async_copies.hpp"
#include "tools/check/group_barriers.hpp"
#include "tools/check/launch_state.hpp"
#include "tools/check/orderings.hpp"
#include "tools/check/sub_group_calls.hpp"
#include "tools/check/touched_bytes.hpp"
#include "tools/check/unfenced_writes.hpp"

namespace weft::check {

// Accesses that reach it are within their objects.
class Watcher {
 public:
  // The watcher of the launch that this thread is running.
  static inline thread_local Watcher* current = nullptr;

  explicit Watcher(const LaunchState& launch);

  void beginGroup(uint64_t group);
  void endGroup() { copies_.endGroup(); }
  // Settles the counts. If the launch keeps runs, adds those of this worker to `uses`.
  void finish(std::vector<Use>& uses);
  const TouchedBytes& touched(size_t object, bool writes) const { return objects_[object].touched[writes]; }

  // From the number that the kernel gives a work-item.
  Actor actor(uint32_t site, uint64_t item) const { return {site, firstItem_ + item}; }
  const ReachableSvm& svm() const { return launch_.svm; }
  IncidentLog& log() { return log_; }

  // Returns the bytes' shadow. `data` is what a write stores, if known.
  std::byte* access(Actor actor, AccessKind kind, uint32_t object, uint64_t offset, uint64_t bytes,
                    const std::byte* data = nullptr) {
    if (object == kUnknownObject) launch_.svm.resolve(object, offset, bytes);
    ObjectState& state = objects_[object];
    state.touched[isWrite(kind)].add(offset, bytes);
    if (kind == AccessKind::Read && state.readsNeedOnlyCells && !copies_.areInFlight() &&
        isKnownRead(actor, state, offset, bytes))
      return state.shadow + offset;
    return examine(actor, kind, object, offset, bytes, data);
  }
  // Reports a wholly unset struct or element that is copied to a buffer. One that is partly unset may just have
  // padding.
  void requireAnySet(Actor actor, uint32_t object, std::span<std::byte> shadow, UnsetOrigin origin);
  // Returns a bit for each unset component.
  uint32_t readImage(Actor actor, uint32_t object, uint32_t sampler, const ImageOperands& operands) {
    if (!objects_[object].isPlainImage) return examineTexels(actor, object, sampler, operands);
    objects_[object].touched[0].add(0, launch_.objects[object].bytes);
    return 0;
  }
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
    if (orderings_) orderings_->completeBarrier();
  }
  void arriveInSubGroup(Actor actor) { subGroupCalls_.arrive(actor); }
  void resumeInSubGroup(Actor actor, uint32_t subGroupSize, uint32_t fences);
  // Only for a launch that has Releases.
  Orderings& orderings() { return *orderings_; }
  // Returns the event.
  uint64_t copy(Actor actor, const AsyncCopyOperands& operands);
  void await(std::span<const uint64_t> events) { copies_.await(events); }

 private:
  struct ObjectState {
    std::byte* shadow = nullptr;
    RaceCell* cells = nullptr;
    uint64_t cellOffset = 0;
    bool isLocal = false;
    bool isRestricted = false;            // by its flags or a mapping
    bool readsNeedOnlyCells = false;      // it has a shadow, and neither its flags nor a mapping forbid reading
    bool isPlainImage = false;            // wholly set, and nothing can be wrong with a read of any texel
    std::array<TouchedBytes, 2> touched;  // read, and written
  };

  // Whether the race cells would learn nothing from this read.
  bool isKnownRead(Actor actor, const ObjectState& state, uint64_t offset, uint64_t bytes) const {
    if (!state.cells) return true;
    const uint64_t at = state.cellOffset + offset;
    return state.isLocal && at % RaceCell::kWordBytes + bytes <= RaceCell::kWordBytes &&
           isRedundantRead(launch_.records, state.cells[at / RaceCell::kWordBytes],
                           launch_.records.record(AccessKind::Read, 0,
                                                  launch_.records.startOf(barriers_.epoch(kLocalFence)), actor.item));
  }

  void placeLocalShadows();
  std::byte* examine(Actor actor, AccessKind kind, uint32_t object, uint64_t offset, uint64_t bytes,
                     const std::byte* data);
  uint32_t examineTexels(Actor actor, uint32_t object, uint32_t sampler, const ImageOperands& operands);
  const std::byte* loadFromImage(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes);
  void storeToImage(Actor actor, uint32_t object, uint64_t offset, std::span<const std::byte> data);
  void checkPermission(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, bool writes);
  void findRaces(Actor actor, AccessKind kind, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data);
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
  uint64_t firstItem_ = 0;
  bool isCopying_ = false;
  std::vector<ObjectState> objects_;
  std::vector<std::byte> localShadow_;
  ZeroedMemory localCells_;
  std::vector<std::array<ByteRuns, 2>> runs_;       // read and written, for each object, if the launch keeps runs
  std::array<std::vector<std::byte>, 2> standIns_;  // to read, and to write
};

}  // namespace weft::check
