#include "tools/trace/gpu_costs.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>

#include "abi/gang_call.hpp"
#include "abi/kernel_abi.hpp"
#include "core/settings.hpp"

namespace weft::trace {
namespace {

constexpr uint64_t kSectorBytes = 32;
constexpr uint64_t kBankBytes = 4;
constexpr unsigned kBanks = 32;

struct Running {
  const CostTable* table;
  Costs* bySite;
  const WorkerSlot* slot;
};

thread_local Running running;

// The different units of memory that these lanes touch. An access is at most 16 bytes.
auto unitsOf(uint32_t lanes, const LaneValues& addresses, uint64_t bytes, uint64_t unitBytes) {
  boost::container::static_vector<uint64_t, size_t{5} * kMaxLanes> units;
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint64_t address = addresses[std::countr_zero(lanes)];
    for (uint64_t unit = address / unitBytes; unit <= (address + bytes - 1) / unitBytes; ++unit) units.push_back(unit);
  }
  std::ranges::sort(units);
  units.erase(std::ranges::unique(units).begin(), units.end());
  return units;
}

// A pass serves one word from each bank, so wider accesses go by half or quarter warps.
uint64_t conflictsOf(uint32_t lanes, const LaneValues& addresses, uint64_t bytes) {
  const unsigned together = kMaxLanes / std::max<uint64_t>(bytes / kBankBytes, 1);
  uint64_t conflicts = 0;
  for (unsigned first = 0; first < kMaxLanes; first += together) {
    const auto part = static_cast<uint32_t>(lanes & ((uint64_t{1} << together) - 1) << first);
    std::array<uint8_t, kBanks> words{};
    for (const uint64_t word : unitsOf(part, addresses, bytes, kBankBytes)) ++words[word % kBanks];
    if (part != 0) conflicts += std::ranges::max(words) - 1;
  }
  return conflicts;
}

bool isWithin(uint64_t address, const std::byte* begin, const std::byte* end) {
  return address >= reinterpret_cast<uintptr_t>(begin) && address < reinterpret_cast<uintptr_t>(end);
}

void count(uint32_t site, void* /*state*/, uint32_t lanes, const LaneValues* operands) {
  if (lanes == 0) return;
  Costs& costs = running.bySite[site];
  const uint64_t bytes = running.table->sites[site].bytes;
  if (bytes == 0) {
    ++costs.runs;
    costs.activeLanes += std::popcount(lanes);
    return;
  }
  const WorkContext& context = *running.slot->context;
  const uint64_t address = operands[0][std::countr_zero(lanes)];
  if (isWithin(address, context.localMemory, context.localEnd)) {
    ++costs.localRequests;
    costs.bankConflicts += conflictsOf(lanes, operands[0], bytes);
  } else if (!isWithin(address, context.scratch, context.scratchEnd) &&
             !isWithin(address, context.stack, context.stackEnd)) {
    ++costs.globalRequests;
    costs.sectors += unitsOf(lanes, operands[0], bytes, kSectorBytes).size();
  }
}

}  // namespace

void Costs::add(const Costs& other) {
  for (const auto field : {&Costs::runs, &Costs::activeLanes, &Costs::globalRequests, &Costs::sectors,
                           &Costs::localRequests, &Costs::bankConflicts})
    this->*field += other.*field;
}

CostedLaunch::CostedLaunch(std::unique_ptr<Command> launch, const CostTable& table)
    : WrappedCommand(std::move(launch)), table_(table), bySlotAndSite_(settings().threads) {}

void CostedLaunch::run(size_t begin, size_t end, WorkerSlot& slot) {
  std::vector<Costs>& bySite = bySlotAndSite_[slot.index];
  bySite.resize(table_.sites.size());
  running = {&table_, bySite.data(), &slot};
  WrappedCommand::run(begin, end, slot);
}

std::map<uint32_t, Costs> CostedLaunch::costs() const {
  std::map<uint32_t, Costs> byFrame;
  for (const std::vector<Costs>& bySite : bySlotAndSite_)
    for (size_t site = 0; site < bySite.size(); ++site)
      for (const uint32_t frame : table_.sites[site].frames) byFrame[frame].add(bySite[site]);
  return byFrame;
}

const void* costFunction() {
  GangFunction* function = count;
  return reinterpret_cast<const void*>(function);
}

}  // namespace weft::trace
