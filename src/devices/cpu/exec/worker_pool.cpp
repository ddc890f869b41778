#include "devices/cpu/exec/worker_pool.hpp"

#include <algorithm>

#include "core/queue.hpp"
#include "core/thread.hpp"
#include "devices/cpu/exec/float_mode.hpp"

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

// The least work that pays for one more thread.
constexpr Duration kWorkPerThread = 8us;
// How long a host thread with nothing to do stays awake, and how often it looks for something meanwhile.
constexpr Duration kHostSpinTime = 100us;
constexpr Duration kHostLookInterval = 2us;
constexpr size_t kHostStackBytes = 512 << 10;
// A host thread looks this far down the ready list for what it awaits.
constexpr size_t kHostSearchDepth = 16;

// Anything else might keep a host thread busy long after its wait is over, or block on what it would do next.
bool mayRun(const Event& event, const Goal* goal) {
  return !goal || (goal->event.isKnownToFollow(event) && (!goal->briefCommandsOnly || event.command().isBrief()));
}

unsigned seatsWorthFilling(const Workload& workload, unsigned workers) {
  const float expected = workload.expectedNanoseconds();
  return expected < 0 || workload.piecesWait ? workers
                                             : std::clamp<float>(expected / kWorkPerThread.count(), 1, workers);
}

// The same kernel may be slow with other arguments, so it runs in growing steps and stops if it proves to be.
size_t runWhileBrief(Command& command, size_t pieces, WorkerSlot& slot, Clock::time_point start) {
  size_t done = 0;
  do {
    const size_t end = done + std::min(pieces - done, 7 * done + 1);
    command.run(std::exchange(done, end), end, slot);
  } while (done < pieces && Clock::now() - start < 2 * kWorkPerThread);
  return done;
}

struct ExtraSeat {
  SharedWork& work;
  unsigned seat;
};

void* fillExtraSeat(void* argument) {
  const std::unique_ptr<ExtraSeat> extra(static_cast<ExtraSeat*>(argument));
  const DefaultFloatMode mode;
  WorkerSlot slot;
  extra->work.work(extra->seat, slot);
  extra->work.leave();
  return nullptr;
}

bool startExtraThread(SharedWork& work, unsigned seat) {
  auto* extra = new (std::nothrow) ExtraSeat{work, seat};
  work.enter();
  if (extra && startThread("weft-extra", fillExtraSeat, extra)) return true;
  work.leave();
  delete extra;
  return false;
}

void recordPace(const Workload& workload, size_t piecesRun, Duration time) {
  if (!workload.pace || piecesRun == 0 || workload.units == 0) return;
  const float unitsRun = static_cast<float>(workload.units) * piecesRun / workload.pieces;
  workload.pace->nanosecondsPerUnit.store(time.count() / unitsRun, std::memory_order_relaxed);
}

}  // namespace

WorkerPool::WorkerPool(unsigned threads) : slots_(threads), workers_(threads) {
  sharing_.reserve(threads);
  lookouts_.reserve(threads);
  for (unsigned index = threads; index-- > 0;) {
    freeSlots_.push_back(&slots_[index]);
    workers_[index].pool = this;
    sleepers_.push_back(&workers_[index]);
  }
}

void WorkerPool::submit(EventList& ready) noexcept {
  Lock lock(lock_);
  if (ready_.empty()) reservation_.store(++reservations_, std::memory_order_relaxed);
  ready_.splice(ready_.end(), ready);
  recruitAndUnlock(lock);
}

void WorkerPool::flush() noexcept {
  if (reservation_.load(std::memory_order_relaxed) == 0) return;
  Lock lock(lock_);
  reservation_.store(0, std::memory_order_relaxed);
  recruitAndUnlock(lock);
}

void WorkerPool::assist(const Goal& goal) noexcept {
  if (stackBytesLeft() < kHostStackBytes) return flush();
  const auto isDone = [&] { return goal.event.isDone(); };
  for (Duration idle{}; idle < kHostSpinTime && !isDone();) {
    Lock lock(lock_);
    if (tryWork(lock, &goal)) {
      recruitAndUnlock(lock);
      idle = {};
      continue;
    }
    reservation_.store(0, std::memory_order_relaxed);
    const bool hasSpareCpu = freeSlots_.size() > workersWanted();
    recruitAndUnlock(lock);
    if (!hasSpareCpu) return;
    spinUntil(kHostLookInterval, isDone);
    idle += kHostLookInterval;
  }
}

// Drops the lock while it works. New commands come before seats at running ones, so that independent commands overlap.
bool WorkerPool::tryWork(Lock& lock, const Goal* goal) {
  if (freeSlots_.empty()) return false;
  Event* event = takeReady(goal);
  Slot* owner = event ? nullptr : findSharedWork(goal);
  if (!event && !owner) return false;
  Slot& slot = *freeSlots_.back();
  freeSlots_.pop_back();

  if (event) {
    recruitAndUnlock(lock);
    runChain(*event, slot, goal);
    lock.lock();
  } else {
    const unsigned seat = owner->seated++;
    --emptySeats_;
    if (owner->seated == owner->seats) closeSeats(*owner);
    owner->work.enter();
    recruitAndUnlock(lock);
    {
      const DefaultFloatMode mode;
      owner->work.work(seat, slot.state);
    }
    lock.lock();
    closeSeats(*owner);
    owner->work.leave();
  }
  freeSlots_.push_back(&slot);
  return true;
}

WorkerPool::Slot* WorkerPool::findSharedWork(const Goal* goal) const {
  const auto found = std::ranges::find_if(sharing_, [&](const Slot* slot) { return mayRun(*slot->event, goal); });
  return found == sharing_.end() ? nullptr : *found;
}

Event* WorkerPool::takeReady(const Goal* goal) {
  if (!goal && reservation_.load(std::memory_order_relaxed) != 0) return nullptr;
  auto candidate = ready_.begin();
  for (size_t depth = 0; candidate != ready_.end() && depth < kHostSearchDepth; ++candidate, ++depth) {
    if (!mayRun(*candidate, goal)) continue;
    Event& event = *candidate;
    ready_.erase(candidate);
    reservation_.store(0, std::memory_order_relaxed);
    return &event;
  }
  return nullptr;
}

void WorkerPool::closeSeats(Slot& owner) {
  if (std::erase(sharing_, &owner) != 0) emptySeats_ -= owner.seats - owner.seated;
}

// A command's successor stays on the same thread, where its data is, and never passes through the ready list.
void WorkerPool::runChain(Event& first, Slot& slot, const Goal* goal) {
  for (Event* event = &first; event;) {
    EventList ready;
    event->end(execute(*event, slot), ready);
    event = nullptr;
    if (!ready.empty() && mayRun(ready.front(), goal)) {
      event = &ready.front();
      ready.pop_front();
    }
    if (ready.empty()) continue;
    submit(ready);
    if (event) flush();
  }
}

cl_int WorkerPool::execute(Event& event, Slot& slot) noexcept {
  try {
    const DefaultFloatMode mode;
    Command& command = event.begin();
    const Workload workload = command.prepare(event.queue()->device().computeUnits());
    if (workload.pieces > 0) runPieces(event, command, workload, slot);
    command.finish();
    return CL_COMPLETE;
  } catch (...) {
    return reportCurrentException(&event.context(), "a queued command");
  }
}

void WorkerPool::runPieces(const Event& event, Command& command, const Workload& workload, Slot& slot) {
  const unsigned workers = event.queue()->device().computeUnits();
  Clock::time_point start = Clock::now();
  slot.state.index = 0;
  if (workers == 1 || workload.pieces == 1) {
    command.run(0, workload.pieces, slot.state);
    return recordPace(workload, workload.pieces, Clock::now() - start);
  }
  unsigned seats = seatsWorthFilling(workload, workers);
  size_t done = 0;
  if (seats == 1) {
    done = runWhileBrief(command, workload.pieces, slot.state, start);
    if (done == workload.pieces) return recordPace(workload, done, Clock::now() - start);
    seats = workers;
  }
  seats = std::min<size_t>(seats, workload.pieces - done);
  slot.work.deal(command, done, workload.pieces, seats, workload.piecesWait);
  openSeats(slot, event, seats, workload.piecesWait);
  start = Clock::now();
  const size_t ownPieces = slot.work.work(0, slot.state);
  recordPace(workload, ownPieces, Clock::now() - start);
  {
    const Lock lock(lock_);
    closeSeats(slot);
  }
  slot.work.collect();
}

// Slots that are free now are taken by this command, or by others that end without it. Those that are not free may be
// held by another command whose pieces wait, so a command that must fill its seats starts threads for the difference.
void WorkerPool::openSeats(Slot& owner, const Event& event, unsigned seats, bool mustFill) {
  Lock lock(lock_);
  while (mustFill && seats > 1 && freeSlots_.size() < emptySeats_ + seats - 1) {
    lock.unlock();
    const bool started = startExtraThread(owner.work, seats - 1);
    lock.lock();
    if (!started) break;
    --seats;
  }
  if (seats == 1) return;
  owner.event = &event;
  owner.seats = seats;
  owner.seated = 1;
  emptySeats_ += seats - 1;
  sharing_.push_back(&owner);
  recruitAndUnlock(lock);
}

}  // namespace weft::cpu
