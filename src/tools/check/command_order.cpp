#include "tools/check/command_order.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>

#include "core/command_names.hpp"
#include "support/text.hpp"
#include "tools/check/findings.hpp"
#include "tools/check/storage.hpp"

namespace weft::check {
namespace {

// Past these limits races are missed, never invented.
constexpr size_t kMaxChains = 256;
constexpr size_t kMaxPastUses = 256;

struct Order {
  std::mutex mutex;  // also for every clock and every storage's history
  OrderClock host;
  OrderClock chainLengths;
};

Order& order() {
  static Order instance;
  return instance;
}

std::atomic<uint32_t> queueCount = 0;
std::atomic<bool> hasUnorderedCommands = false;

uint64_t reach(const OrderClock& clock, size_t chain) { return chain < clock.size() ? clock[chain] : 0; }

void join(OrderClock& clock, const OrderClock& other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (size_t chain = 0; chain < other.size(); ++chain) clock[chain] = std::max(clock[chain], other[chain]);
}

// Puts a command at the end of a chain that it follows in full.
uint32_t extendChain(OrderClock& clock) {
  OrderClock& lengths = order().chainLengths;
  uint32_t chain = 0;
  while (chain < lengths.size() && chain + 1 < kMaxChains && reach(clock, chain) != lengths[chain]) ++chain;
  if (chain == lengths.size()) lengths.push_back(0);
  clock.resize(std::max<size_t>(clock.size(), chain + 1));
  clock[chain] = ++lengths[chain];
  return chain;
}

// Nothing is known about the order within the last chain, which takes all that fit no other.
bool follows(const OrderClock& clock, const PastUse& past) {
  return past.chain + 1 == kMaxChains || reach(clock, past.chain) >= past.position;
}

// Whether whatever races with `past` also races with `use`, given that `use` follows it.
bool supersedes(const Use& use, const PastUse& past) {
  const ByteRegion& region = use.region;
  const bool isSolid = !use.runs && region.span() == region.extent[0] * region.rowCount();
  return (use.writes || !past.writes) && isSolid && region.offset <= past.region.offset &&
         past.region.offset + past.region.span() <= region.offset + region.span();
}

bool overlap(const PastUse& a, const PastUse& b) {
  if (!a.region.overlaps(b.region)) return false;
  if (a.runs) return b.runs ? a.runs->overlaps(*b.runs) : a.runs->overlaps(b.region);
  return !b.runs || b.runs->overlaps(a.region);
}

void raiseRace(const Storage& storage, const PastUse& use, const PastUse& past) {
  const auto party = [](const PastUse& u) {
    return concat(u.command, " on queue ", u.queue, u.writes ? " writes" : " reads");
  };
  const size_t first = std::max(use.region.offset, past.region.offset);
  const size_t last = std::min(use.region.offset + use.region.span(), past.region.offset + past.region.span()) - 1;
  const bool isArray = &storage == &Storage::ofHost();
  Finding finding{.kind = isArray ? Fault::HostMemory : Fault::QueueRace,
                  .message = concat(party(use),
                                    isArray ? concat(' ', last - first + 1, " bytes of an array of the host's")
                                            : concat(" bytes ", first, " to ", last, " of ", storage.name()),
                                    ", which ", party(past), "; no event or wait orders the two"),
                  .kernel = use.kernel.empty() ? past.kernel : use.kernel};
  // The two commands may end in either order, so they are sorted to give the finding one site.
  std::array places{use.caller->place(), past.caller->place()};
  std::array sides{use.command, past.command};
  for (size_t side = 0; side < 2; ++side)
    if (places[side]) sides[side] += positionOf(*places[side]);
  std::ranges::sort(sides);
  finding.site = concat(sides[0], ' ', sides[1]);
  if (places[0]) finding.places.push_back(*places[0]);
  if (places[1]) finding.notes.push_back({"the other command is queued here", places[1]});
  raise(std::move(finding));
}

}  // namespace

QueueOrder::QueueOrder() : number_(++queueCount) {}

bool commandsMayRace() { return queueCount > 1 || hasUnorderedCommands; }

void QueueOrder::noteHostWaited() const {
  const std::lock_guard lock(order().mutex);
  join(order().host, ended_);
}

EventOrder::EventOrder(std::shared_ptr<QueueOrder> queue, cl_command_type type, bool followsAllEarlier,
                       std::vector<std::shared_ptr<const EventOrder>> waitList, std::shared_ptr<const HostCall> caller)
    : queue_(std::move(queue)),
      type_(type),
      followsAllEarlier_(followsAllEarlier),
      waitList_(std::move(waitList)),
      caller_(std::move(caller)) {
  const std::lock_guard lock(order().mutex);
  clock_ = order().host;
  if (!followsAllEarlier) hasUnorderedCommands = true;
}

// If there is no memory for a clock, this command's order is lost. No call is under way that could report the error.
void EventOrder::end(const Footprint* footprint) noexcept try {
  const std::lock_guard lock(order().mutex);
  if (!queue_) return join(clock_, order().host);  // the application sets a user event
  gatherPredecessors();
  if (footprint && !footprint->uses.empty()) findRaces(*footprint);
  join(queue_->ended_, clock_);
  if (type_ == CL_COMMAND_BARRIER) join(queue_->lastBarrier_, clock_);
} catch (const std::bad_alloc&) {
  return;
}

void EventOrder::noteHostWaited() const noexcept try {
  const std::lock_guard lock(order().mutex);
  join(order().host, clock_);
} catch (const std::bad_alloc&) {
  return;
}

bool EventOrder::isKnownToHost() const {
  const std::lock_guard lock(order().mutex);
  return chain_ && reach(order().host, *chain_) >= clock_[*chain_];
}

void EventOrder::gatherPredecessors() {
  join(clock_, followsAllEarlier_ ? queue_->ended_ : queue_->lastBarrier_);
  for (const auto& event : waitList_) join(clock_, event->clock_);
  waitList_.clear();
}

void EventOrder::findRaces(const Footprint& footprint) {
  const uint32_t chain = chain_.emplace(extendChain(clock_));
  const std::string command =
      footprint.kernel.empty() ? callThatQueues(type_) : concat("kernel `", footprint.kernel, '`');
  for (const Use& use : footprint.uses) {
    if (use.storage->allowsConcurrentCommands()) continue;
    const PastUse now{use.region,       use.writes,      chain,    clock_[chain], command,
                      footprint.kernel, queue_->number_, use.runs, caller_};
    std::deque<PastUse>& history = use.storage->history;
    for (const PastUse& past : history)
      if ((use.writes || past.writes) && !follows(clock_, past) && overlap(now, past))
        raiseRace(*use.storage, now, past);
    std::erase_if(history, [&](const PastUse& past) { return follows(clock_, past) && supersedes(use, past); });
    if (history.size() == kMaxPastUses) history.pop_front();
    history.push_back(now);
  }
}

}  // namespace weft::check
