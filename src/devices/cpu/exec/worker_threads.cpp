// The half of WorkerPool that starts, wakes and rests its threads.
#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <thread>

#include "core/thread.hpp"
#include "devices/cpu/exec/worker_pool.hpp"

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

// How long a ready command is left for its host thread, once a poller has seen it.
constexpr Duration kReservationTime = 16us;
// An idle worker spins; then the last one naps until it has seen no new command for kQuietNaps; then all sleep.
constexpr Duration kSpinTime = 100us;
constexpr Duration kNapTime = 100us;
constexpr unsigned kQuietNaps = 16;
// Each woken worker wakes more, so no thread makes all the system calls.
constexpr size_t kWakesPerThread = 3;

}  // namespace

// One worker is enough to run everything, so only the first has to start.
void WorkerPool::open() {
  if (isOpen_.load(std::memory_order_acquire)) return;
  const std::lock_guard opening(openMutex_);
  if (isOpen_) return;
  const Lock lock(lock_);
  Worker& first = *sleepers_.back();
  if (!start(first)) fail(CL_OUT_OF_HOST_MEMORY, "the system refused to start a worker thread");
  sleepers_.pop_back();
  ++called_;
  isOpen_ = true;
}

bool WorkerPool::start(Worker& worker) { return startThread("weft-worker", serve, &worker); }

void* WorkerPool::serve(void* worker) {
  Worker& self = *static_cast<Worker*>(worker);
  WorkerPool& pool = *self.pool;
  Lock lock(pool.lock_);
  --pool.called_;
  for (;;)
    if (!pool.tryWork(lock, nullptr)) pool.rest(self, lock);
}

// How many more threads could start work now.
size_t WorkerPool::workersWanted() const {
  const size_t commands = reservation_.load(std::memory_order_relaxed) == 0 ? ready_.size() : 0;
  return std::min(commands + openShares_, freeSlots_.size());
}

// Follows every change that adds work or frees a slot. Reserved commands need no worker, but they do need a poller.
void WorkerPool::recruitAndUnlock(Lock& lock) {
  size_t wanted = workersWanted();
  if (wanted == 0 && pollers_.empty() && !ready_.empty() && !freeSlots_.empty()) wanted = 1;

  boost::container::static_vector<std::pair<Worker*, int32_t>, kWakesPerThread> resting;
  for (; called_ < wanted && resting.size() < kWakesPerThread; ++called_) {
    std::vector<Worker*>& idle = pollers_.empty() ? sleepers_ : pollers_;
    if (idle.empty()) break;
    const int32_t state = idle.back()->state.exchange(Worker::Called);
    if (state != Worker::Awake) resting.emplace_back(idle.back(), state);
    idle.pop_back();
  }
  lock.unlock();

  for (const auto& [worker, state] : resting) {
    if (state == Worker::Asleep) {
      wakeSleepers(worker->state);
    } else if (!start(*worker)) {
      const Lock relock(lock_);
      --called_;  // the pool goes on with one thread fewer
    }
  }
}

// Returns, with the lock held again, when there may be work.
void WorkerPool::rest(Worker& self, Lock& lock) {
  self.state = Worker::Awake;
  pollers_.push_back(&self);
  // One CPU is left to the application.
  Duration spinTime = pollers_.size() < slots_.size() && !freeSlots_.empty() ? kSpinTime : Duration::zero();
  uint64_t lastReservation = reservations_;
  for (unsigned quietNaps = 0; self.state != Worker::Called; spinTime = Duration::zero()) {
    lock.unlock();
    const uint64_t unclaimed = watch(self, spinTime);
    lock.lock();
    if (unclaimed == reservation_) reservation_ = 0;
    if (self.state == Worker::Called) break;
    if (workersWanted() > 0) {
      std::erase(pollers_, &self);
      return;
    }

    quietNaps = std::exchange(lastReservation, reservations_) == reservations_ ? quietNaps + 1 : 0;
    const bool naps = pollers_.size() == 1 && (quietNaps < kQuietNaps || reservation_ != 0);
    if (!naps) {
      std::erase(pollers_, &self);
      sleepers_.push_back(&self);
    }
    self.state = Worker::Asleep;
    lock.unlock();
    if (naps) sleepWhile(self.state, Worker::Asleep, kNapTime);
    while (!naps && self.state == Worker::Asleep) sleepWhile(self.state, Worker::Asleep);
    lock.lock();
    if (self.state == Worker::Asleep) self.state = Worker::Awake;
  }
  --called_;
}

// Looks at the reservation now and then, as each look takes its cache line from the host thread. Returns one that has
// outlasted its time, or 0 when called or when `spinTime` is over.
uint64_t WorkerPool::watch(const Worker& self, Duration spinTime) const {
  const auto isCalled = [&] { return self.state.load(std::memory_order_relaxed) == Worker::Called; };
  uint64_t seen = reservation_.load(std::memory_order_relaxed);
  if (seen != 0) spinTime = std::max(spinTime, kReservationTime);
  for (; spinTime > Duration::zero(); spinTime -= kReservationTime) {
    std::this_thread::yield();  // this thread may have taken the host thread's CPU
    if (spinUntil(kReservationTime, isCalled)) break;
    const uint64_t before = std::exchange(seen, reservation_.load(std::memory_order_relaxed));
    if (seen != 0 && seen == before) return seen;
  }
  return 0;
}

}  // namespace weft::cpu
