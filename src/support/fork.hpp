// Threads do not survive a fork. A child finds their locks held and their work half done, so it starts afresh.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace weft {

extern std::atomic<uint32_t> forksSoFar;

// Never 0, and higher in a forked child than in its parent.
inline uint32_t forkGeneration() { return forksSoFar.load(std::memory_order_relaxed) + 1; }

// A T that is made on first use in each process. A child abandons the one that it inherited.
template <class T>
class PerProcess {
 public:
  constexpr PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  ~PerProcess() {
    if (Holder* holder = holder_.load(); isOwn(holder)) delete holder;
  }

  template <class... Arguments>
  T& get(const Arguments&... arguments) {
    Holder* holder = holder_.load(std::memory_order_acquire);
    if (isOwn(holder)) return holder->value;
    std::unique_ptr<Holder> made(new Holder{forkGeneration(), T(arguments...)});
    return (holder_.compare_exchange_strong(holder, made.get()) ? made.release() : holder)->value;
  }

  // Null until this process has called `get`.
  T* find() const noexcept {
    Holder* holder = holder_.load(std::memory_order_acquire);
    return isOwn(holder) ? &holder->value : nullptr;
  }

 private:
  struct Holder {
    uint32_t generation;
    T value;
  };

  static bool isOwn(const Holder* holder) { return holder && holder->generation == forkGeneration(); }

  std::atomic<Holder*> holder_ = nullptr;
};

}  // namespace weft
