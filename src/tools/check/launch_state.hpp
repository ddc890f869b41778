// What all the workers of one checked launch share.
#pragma once

#include <functional>
#include <vector>

#include "abi/check_kinds.hpp"
#include "abi/check_tables.hpp"
#include "abi/memory_orders.hpp"
#include "abi/program_contents.hpp"
#include "core/kernel_code.hpp"
#include "core/memory.hpp"
#include "tools/check/carried_marks.hpp"
#include "tools/check/narrow_cells.hpp"
#include "tools/check/race_cells.hpp"
#include "tools/check/reachable_svm.hpp"
#include "tools/check/releases.hpp"
#include "tools/check/storage.hpp"
#include "tools/check/waits.hpp"
#include "tools/check/zeroed_memory.hpp"

namespace weft::check {

struct Incident;
struct SiteInMemory;

// What this refers to must outlive the launch.
struct CheckedCode {
  const ProgramContents& program;
  const KernelInfo& kernel;
  const CheckTables& tables;
};

// The object that an argument points into, and how far.
struct ArgumentBounds {
  uint64_t bytes = 0;
  uint64_t offset = 0;
};

ArgumentBounds boundsOfArgument(const KernelInfo& kernel, const KernelArguments& arguments, size_t index);

// A work-item's number is its group's index, then `localBits` of its index in the group. A kernel that shares nothing
// within groups has groups of one.
class WorkItems {
 public:
  WorkItems(const NDRange& range, bool sharesWithinGroup);

  uint64_t largestGroup() const { return localSize_[0] * localSize_[1] * localSize_[2]; }
  uint64_t groupSize(uint64_t item) const;
  unsigned localBits() const { return localBits_; }
  unsigned bits() const;
  bool shareGroup(uint64_t item, uint64_t other) const { return (item ^ other) >> localBits_ == 0; }
  Size3 globalId(uint64_t item) const;

 private:
  Size3 extentOf(const Size3& group) const;

  Size3 globalSize_;
  Size3 localSize_;
  Size3 groupCount_{};
  Size3 offset_;
  unsigned localBits_;
};

// A CheckObject, as this launch has it.
struct LaunchObject {
  uint64_t bytes = 0;
  uint32_t fences = kGlobalFence;  // a barrier with any of these orders accesses to it
  // These four are for a memory object that is an argument, or an SVM allocation.
  const Memory* memory = nullptr;
  Storage* storage = nullptr;
  uint64_t storageOffset = 0;
  std::vector<Mapping> mappings;
  bool isSetImage = false;
  // Of global memory, unless no access to it can race. A worker has those of local memory.
  RaceCell* cells = nullptr;
  const NarrowCells* narrowCells = nullptr;
  uint64_t cellOffset = 0;  // of its first byte, from the first that the cells cover
};

// A CheckSite, as this launch has it.
struct LaunchSite {
  AccessKind kind = AccessKind::Read;
  bool mayRace = false;
  bool concernsWaits = false;
  bool isQuick = false;  // its accesses are plain ones to whole words of local memory, and QuickCells are in use
  uint64_t bytes = 0;
};

struct LaunchState {
  // Fails with CL_OUT_OF_RESOURCES if a race record has no room for the launch's work-items.
  LaunchState(const CheckedCode& code, const NDRange& range, const KernelArguments& arguments, FaultSet kinds);

  // When the launch is about to run.
  void prepare();

  // How many of its first accesses each worker adds to the launch's footprint. With one queue, that matters only if a
  // second is made before the launch is waited for.
  uint64_t accessesToRecord() const { return mayRaceWithCommands ? 1 << 21 : 1 << 12; }

  struct PlaceInRange {
    Size3 group;
    uint64_t local;  // linear
  };
  // With the launch's own groups, which WorkItems ignores for a kernel that shares nothing.
  PlaceInRange placeInRange(uint64_t item) const;
  uint64_t groups() const;
  // The least size of a warp that holds both, or the largest number if none does.
  uint64_t itemsInStep(uint64_t item, uint64_t other) const;

  // Nothing for an object in neither private nor local memory.
  std::optional<CarriedMarks::Spot> spotInOwnMemory(uint32_t object, uint64_t item, uint64_t offset) const;

  ReachableSvm svm;
  CheckedCode code;  // with the tables of `svm`
  FaultSet kinds;
  WorkItems items;
  RecordLayout records;
  std::unique_ptr<Releases> releases;  // null unless races are checked and CheckTables::ordersAccesses
  std::unique_ptr<Waits> waits;        // null unless progress is checked and a site waits
  std::vector<LaunchObject> objects;
  std::vector<LaunchSite> sites;
  // For kCheckWatchedSites: as a rule, and while the bytes that the launch touches are being recorded.
  std::array<std::vector<uint8_t>, 2> watchedSites;
  uint64_t localBytes = 0;  // of all local objects, laid out by their cellOffset
  bool localMayRace = false;
  bool localIsNarrow = false;
  bool usesQuickCells = false;
  bool mayRaceWithCommands = false;
  // If set, it gets the incidents, and they are no findings.
  std::function<void(const Incident&)> intercept;

 private:
  // Objects in global memory that overlap, and so share their cells.
  struct Cluster {
    std::vector<uint32_t> objects;
    uint64_t bytes = 0;
    bool mayRace = false;
    bool isNarrow = false;
  };

  void layOutLocalObjects();
  void findClusters();
  void findPossibleRaces(const NDRange& range, const KernelArguments& arguments);
  void chooseQuickSites();
  void findWaits();
  bool touchesPartsOfWords(const SiteInMemory& access) const;
  bool needsWatching(uint32_t site, uint32_t object) const;

  NDRange range_;
  bool copiesAsynchronously_ = false;
  std::vector<Cluster> clusters_;
  std::vector<ZeroedMemory> cells_;
  std::deque<NarrowCells> narrowCells_;
};

}  // namespace weft::check
