#include "tools/supervise/running_threads.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <mutex>
#include <optional>
#include <span>
#include <thread>

#include "core/error.hpp"
#include "core/pages.hpp"
#include "core/settings.hpp"
#include "core/thread.hpp"
#include "support/sync.hpp"
#include "support/target/machine.hpp"

namespace weft::supervise {
namespace {

using namespace std::chrono_literals;

constexpr std::array kFaults{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
constexpr size_t kMaxThreads = 4096;
constexpr Duration kBetweenLooks = 1ms;
constexpr Duration kWhileIdle = 20ms;

int lookSignal() { return SIGRTMAX - 2; }

struct Visit {
  Supervised& launch;
  WorkerSlot& slot;
  Clock::time_point firstLook;
  sigjmp_buf wayOut;
};

struct alignas(kCacheLineBytes) Entry {
  std::atomic<pthread_t> thread{};
  std::atomic<Visit*> visit = nullptr;
  SpinLock lock;  // keeps the thread from leaving while the watchdog signals it
};

// A handler cannot use thread-local variables, as a thread's first use of one may allocate.
struct Threads {
  Entry& take() {
    for (size_t index = 0; index < kMaxThreads; ++index) {
      if (pthread_t none{}; entries[index].thread.load(std::memory_order_relaxed) != none ||
                            !entries[index].thread.compare_exchange_strong(none, pthread_self()))
        continue;
      for (size_t seen = used; seen <= index && !used.compare_exchange_weak(seen, index + 1);) {
      }
      return entries[index];
    }
    fail(CL_OUT_OF_RESOURCES, "more than ", kMaxThreads, " threads run kernels at once");
  }

  std::array<Entry, kMaxThreads> entries;
  std::atomic<size_t> used = 0;
  std::once_flag hasWatchdog;
};

PerProcess<Threads> threads;
std::array<struct sigaction, NSIG> earlierActions;

Visit* ownVisit() {
  if (Threads* all = threads.find())
    for (Entry& entry : std::span(all->entries).first(all->used))
      if (entry.thread == pthread_self()) return entry.visit;
  return nullptr;
}

void onFault(int signal, siginfo_t* details, void* context) {
  static std::atomic<bool> isReported = false;
  static std::atomic<bool> isReporting = false;
  const struct sigaction& earlier = earlierActions[signal];
  const bool wasSent = details->si_code <= 0;
  if (Visit* visit = ownVisit(); visit && visit->slot.context && !wasSent) {
    if (!isReporting.exchange(true)) {
      visit->launch.crashed(visit->slot, *details, interruptedAt(context));
      isReported = true;
    }
    while (!isReported) usleep(1000);
  } else if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN && !(earlier.sa_flags & SA_RESETHAND)) {
    return earlier.sa_flags & SA_SIGINFO ? earlier.sa_sigaction(signal, details, context) : earlier.sa_handler(signal);
  }
  // The instruction faults again once this returns.
  sigaction(signal, &earlier, nullptr);
  if (wasSent || signal == SIGTRAP) raise(signal);
}

void onLook(int /*signal*/, siginfo_t* /*details*/, void* context) {
  if (Visit* visit = ownVisit(); visit && visit->launch.lookedAt(visit->slot, interruptedAt(context)))
    siglongjmp(visit->wayOut, 1);
}

void install(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART | flags;
  sigaddset(&action.sa_mask, lookSignal());
  sigaction(signal, &action, &earlierActions[signal]);
}

void* watch(void* state) {
  Threads& all = *static_cast<Threads*>(state);
  for (Clock::time_point lastLook;;) {
    const Clock::time_point now = Clock::now();
    for (Entry& entry : std::span(all.entries).first(all.used)) {
      const std::lock_guard lock(entry.lock);
      if (const Visit* visit = entry.visit; !visit || now < visit->firstLook) continue;
      pthread_kill(entry.thread, lookSignal());
      lastLook = now;
    }
    std::this_thread::sleep_for(settings().profileFile.empty() && now - lastLook > kWhileIdle ? kWhileIdle
                                                                                              : kBetweenLooks);
  }
}

// A kernel that has damaged its frame may fault with a stack pointer that leads nowhere.
class SignalStack {
 public:
  SignalStack() {
    stack_t earlier{};
    if (sigaltstack(nullptr, &earlier) != 0 || (earlier.ss_flags & SS_DISABLE) == 0) return;
    const stack_t own{.ss_sp = pages_.emplace(kBytes).data(), .ss_size = kBytes};
    sigaltstack(&own, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (stack_t now{}; pages_ && sigaltstack(nullptr, &now) == 0 && now.ss_sp == pages_->data())
      sigaltstack(&none, nullptr);
  }

 private:
  static constexpr size_t kBytes = 512 << 10;

  std::optional<Pages> pages_;
};

class Presence {
 public:
  Presence(Visit& visit, bool isWatched) : entry_(threads.get().take()), isWatched_(isWatched) {
    if (isWatched) {
      sigset_t look;
      sigemptyset(&look);
      sigaddset(&look, lookSignal());
      pthread_sigmask(SIG_UNBLOCK, &look, &mask_);
    }
    visit.slot.context = nullptr;
    entry_.visit.store(&visit, std::memory_order_release);
  }
  Presence(const Presence&) = delete;
  // A signal that is on its way arrives by the time the mask is set, so it interrupts no call of the application's.
  ~Presence() {
    entry_.lock.lock();
    entry_.visit.store(nullptr, std::memory_order_release);
    entry_.lock.unlock();
    if (isWatched_) pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    entry_.thread.store({}, std::memory_order_release);
  }

 private:
  Entry& entry_;
  bool isWatched_;
  sigset_t mask_;
};

}  // namespace

void runSupervised(Supervised& launch, Command& command, size_t begin, size_t end, WorkerSlot& slot,
                   Clock::time_point firstLook) {
  [[maybe_unused]] static const bool handlesFaults = [] {
    for (const int fault : kFaults) install(fault, onFault, SA_ONSTACK);
    return true;
  }();
  static thread_local const SignalStack stack;
  const bool isWatched = firstLook != Clock::time_point::max();
  if (isWatched)
    std::call_once(threads.get().hasWatchdog, [] {
      install(lookSignal(), onLook, 0);
      if (!startThread("weft-watchdog", watch, &threads.get()))
        fail(CL_OUT_OF_RESOURCES, "cannot start the thread that times launches");
    });
  Visit visit{launch, slot, firstLook};
  const Presence presence(visit, isWatched);
  // Nothing that the jump passes over holds more than the floating-point mode, which the worker pool restores.
  if (sigsetjmp(visit.wayOut, 0) == 0) command.run(begin, end, slot);
}

}  // namespace weft::supervise
