// Counts what each line of a launch would cost on a GPU, from the lanes and the addresses of each warp.
#pragma once

#include <map>

#include "abi/cost_table.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::trace {

struct Costs {
  void add(const Costs& other);

  uint64_t runs = 0;         // by a warp
  uint64_t activeLanes = 0;  // over those
  uint64_t globalRequests = 0;
  uint64_t sectors = 0;  // of 32 bytes
  uint64_t localRequests = 0;
  uint64_t bankConflicts = 0;  // passes over the banks, beyond those that the requests' widths need
};

class CostedLaunch final : public WrappedCommand {
 public:
  CostedLaunch(std::unique_ptr<Command> launch, const CostTable& table);

  void run(size_t begin, size_t end, WorkerSlot& slot) override;
  // By frame, once it has run.
  std::map<uint32_t, Costs> costs() const;

 private:
  const CostTable& table_;
  std::vector<std::vector<Costs>> bySlotAndSite_;
};

// For kCostSymbol.
const void* costFunction();

}  // namespace weft::trace
