#include "devices/cpu/exec/worker_pool.hpp"

#include <algorithm>

#include "core/queue.hpp"
#include "core/thread.hpp"
#include "support/target/float_mode.hpp"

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

// A host thread runs only what its goal depends on. Other work might keep it busy long after its wait is over, or block
// on something that the thread would do next.
bool mayRun(const Event& event, const Goal* goal) {
  return !goal || (goal->event.isKnownToFollow(event) && (!goal->briefCommandsOnly || event.command().isBrief()));
}

unsigned sharesWorthMaking(const Workload& workload, unsigned workers) {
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

struct ExtraShare {
  SharedWork& work;
  unsigned share;
};

void* runExtraShare(void* argument) {
  const std::unique_ptr<ExtraShare> extra(static_cast<ExtraShare*>(argument));
  const DefaultFloatMode mode;
  WorkerSlot slot;
  extra->work.work(extra->share, slot);
  extra->work.leave();
  return nullptr;
}

bool startExtraThread(SharedWork& work, unsigned share) {
  auto* extra = new (std::nothrow) ExtraShare{work, share};
  work.enter();
  if (extra && startThread("weft-extra", runExtraShare, extra)) return true;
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
  pollers_.reserve(threads);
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

// Drops the lock while it works. New commands come before shares of running ones, so that independent commands overlap.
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
    const unsigned share = owner->sharesTaken++;
    --openShares_;
    if (owner->sharesTaken == owner->shares) withdrawShares(*owner);
    owner->work.enter();
    recruitAndUnlock(lock);
    {
      const DefaultFloatMode mode;
      owner->work.work(share, slot.state);
    }
    lock.lock();
    withdrawShares(*owner);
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

void WorkerPool::withdrawShares(Slot& owner) {
  if (std::erase(sharing_, &owner) != 0) openShares_ -= owner.shares - owner.sharesTaken;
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
    slot.state.settle();
    command.finish();
    return CL_COMPLETE;
  } catch (...) {
    slot.state.settle();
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
  unsigned shares = sharesWorthMaking(workload, workers);
  size_t done = 0;
  if (shares == 1) {
    done = runWhileBrief(command, workload.pieces, slot.state, start);
    if (done == workload.pieces) return recordPace(workload, done, Clock::now() - start);
    shares = workers;
  }
  shares = std::min<size_t>(shares, workload.pieces - done);
  slot.work.deal(command, done, workload.pieces, shares, workload.piecesWait);
  offerShares(slot, event, shares, workload.piecesWait);
  start = Clock::now();
  const size_t ownPieces = slot.work.work(0, slot.state);
  recordPace(workload, ownPieces, Clock::now() - start);
  {
    const Lock lock(lock_);
    withdrawShares(slot);
  }
  slot.work.collect();
}

// With `mustFill`, each share needs a thread at once, as the pieces wait for one another. A busy slot may never come
// free, since its command's pieces may wait too, so extra threads take the shares for which no slot is free.
void WorkerPool::offerShares(Slot& owner, const Event& event, unsigned shares, bool mustFill) {
  Lock lock(lock_);
  while (mustFill && shares > 1 && freeSlots_.size() < openShares_ + shares - 1) {
    lock.unlock();
    const bool started = startExtraThread(owner.work, shares - 1);
    lock.lock();
    if (!started) break;
    --shares;
  }
  if (shares == 1) return;
  owner.event = &event;
  owner.shares = shares;
  owner.sharesTaken = 1;
  openShares_ += shares - 1;
  sharing_.push_back(&owner);
  recruitAndUnlock(lock);
}

}  // namespace weft::cpu
