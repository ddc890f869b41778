// Runs commands on worker threads, and on host threads that would otherwise only wait.
//
// A thread works only while it holds one of a fixed number of slots, so a host thread that helps takes a worker's
// place. A newly ready command is left alone for a moment, because its host thread often comes to wait for
// it, and can run it for less than the cost of a hand-over. An idle worker, the poller, starts the commands that
// nobody claims.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "core/executor.hpp"
#include "devices/cpu/exec/shared_work.hpp"
#include "support/sync.hpp"

namespace weft::cpu {

// Its threads never end, so it must never be destroyed.
class WorkerPool final : public Executor {
 public:
  explicit WorkerPool(unsigned threads);

  void open() override;
  void submit(EventList& ready) noexcept override;
  void flush() noexcept override;
  void assist(const Goal& goal) noexcept override;

 private:
  using Lock = std::unique_lock<SpinLock>;

  struct alignas(kCacheLineBytes) Slot {
    WorkerSlot state;
    // The command that the holder is sharing out, if the slot is in `sharing_`.
    SharedWork work;
    const Event* event = nullptr;
    unsigned shares = 0;
    unsigned sharesTaken = 0;
  };

  struct alignas(kCacheLineBytes) Worker {
    enum State : int32_t { Unborn, Awake, Asleep, Called };

    WorkerPool* pool = nullptr;
    std::atomic<int32_t> state{Unborn};
  };

  // worker_pool.cpp: who works on what. `goal` is null on a worker, which may run anything.
  bool tryWork(Lock& lock, const Goal* goal);
  Slot* findSharedWork(const Goal* goal) const;
  Event* takeReady(const Goal* goal);
  void offerShares(Slot& owner, const Event& event, unsigned shares, bool mustFill);
  void withdrawShares(Slot& owner);
  void runChain(Event& first, Slot& slot, const Goal* goal);
  cl_int execute(Event& event, Slot& slot) noexcept;
  void runPieces(const Event& event, Command& command, const Workload& workload, Slot& slot);

  // worker_threads.cpp: starting, waking and resting.
  static void* serve(void* worker);
  size_t workersWanted() const;
  void recruitAndUnlock(Lock& lock);
  bool start(Worker& worker);
  void rest(Worker& self, Lock& lock);
  uint64_t watch(const Worker& self, Duration spinTime) const;

  std::vector<Slot> slots_;
  std::vector<Worker> workers_;
  std::atomic<bool> isOpen_{false};
  std::mutex openMutex_;

  // Guards all below. The vectors have room for every slot or worker, so nothing allocates.
  alignas(kCacheLineBytes) SpinLock lock_;
  EventList ready_;
  // While not 0, `ready_` is reserved for a host thread to claim. Each reservation has a new number.
  std::atomic<uint64_t> reservation_{0};
  uint64_t reservations_ = 0;
  std::vector<Slot*> freeSlots_;
  std::vector<Slot*> sharing_;  // slots whose command has shares that no thread has taken
  size_t openShares_ = 0;
  std::vector<Worker*> pollers_;   // idle, but spinning or napping
  std::vector<Worker*> sleepers_;  // asleep until called, or not started
  size_t called_ = 0;              // workers that were woken and have not looked for work yet
};

}  // namespace weft::cpu
