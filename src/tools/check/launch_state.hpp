// What all the workers of one checked launch share.
#pragma once

#include <vector>

#include "abi/check_kinds.hpp"
#include "abi/check_tables.hpp"
#include "abi/memory_orders.hpp"
#include "abi/program_contents.hpp"
#include "core/kernel_code.hpp"
#include "core/memory.hpp"
#include "tools/check/race_cells.hpp"
#include "tools/check/reachable_svm.hpp"
#include "tools/check/releases.hpp"
#include "tools/check/storage.hpp"
#include "tools/check/zeroed_memory.hpp"

namespace weft::check {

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
  RaceCell* cells = nullptr;  // null if nothing can write it during the launch
  uint64_t cellOffset = 0;    // of its first byte, from the first that the cells cover
};

struct LaunchState {
  // Fails with CL_OUT_OF_RESOURCES if a race record has no room for the launch's work-items.
  LaunchState(const CheckedCode& code, const NDRange& range, const KernelArguments& arguments);

  // When the launch is about to run.
  void prepare();

  ReachableSvm svm;
  CheckedCode code;  // with the tables of `svm`
  FaultSet kinds;
  WorkItems items;
  RecordLayout records;
  std::unique_ptr<Releases> releases;  // null unless races are checked and CheckTables::ordersAccesses
  std::vector<LaunchObject> objects;
  bool keepsRuns = false;  // of the bytes that it touches

 private:
  void allocateRaceCells();

  std::vector<ZeroedMemory> cells_;
};

}  // namespace weft::check
