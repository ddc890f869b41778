// What all the workers of one checked launch share.
#pragma once

#include <vector>

#include "core/check/storage.hpp"
#include "core/check/zeroed_memory.hpp"
#include "core/memory.hpp"
#include "devices/cpu/check/runtime/checked_launch.hpp"
#include "devices/cpu/check/runtime/race_cells.hpp"

namespace weft::cpu {

// A work-item's number is its group's index, then `localBits` of its index in the group. A kernel that shares nothing
// within groups has groups of one.
class WorkItems {
 public:
  WorkItems(const LaunchRange& range, bool sharesWithinGroup);

  uint64_t groupSize() const { return localSize_[0] * localSize_[1] * localSize_[2]; }
  unsigned localBits() const { return localBits_; }
  unsigned bits() const;
  bool shareGroup(uint64_t item, uint64_t other) const { return (item ^ other) >> localBits_ == 0; }
  Size3 globalId(uint64_t item) const;

 private:
  Size3 localSize_;
  Size3 groupCount_{};
  Size3 offset_;
  unsigned localBits_;
};

// A CheckObject, as this launch has it.
struct LaunchObject {
  uint64_t bytes = 0;
  // The rest is for a memory object that is an argument.
  const Memory* memory = nullptr;
  check::Storage* storage = nullptr;
  uint64_t storageOffset = 0;
  std::vector<check::Mapping> mappings;
  RaceCell* cells = nullptr;  // null if nothing can write it during the launch
  uint64_t cellOffset = 0;    // of its first byte, from the first that the cells cover
};

struct LaunchState {
  // Fails with CL_OUT_OF_RESOURCES if a race record has no room for the launch's work-items.
  LaunchState(const CheckedCode& code, const LaunchRange& range, const KernelArguments& arguments);

  // When the launch is about to run.
  void prepare();

  CheckedCode code;
  check::FaultSet kinds;
  WorkItems items;
  RecordLayout records;
  std::vector<LaunchObject> objects;
  bool keepsRuns = false;  // of the bytes that it touches

 private:
  void allocateRaceCells();

  std::vector<check::ZeroedMemory> cells_;
};

}  // namespace weft::cpu
