// What the work-items of a launch have released through atomic objects, and what one can have learnt of that.
//
// All of it is a summary of fixed size, which errs one way: it may hide a race, but never invents one. Atomic objects
// share 64 channels, and a work-item's releases count as one that began with its first and covers up to its last.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "tools/check/zeroed_memory.hpp"

namespace weft::check {

// Local memory, global memory and images, numbered by the bit of their Fence. Each has its own time (see RecordLayout).
inline constexpr unsigned kMemories = 3;
using Times = std::array<uint64_t, kMemories>;

// The releases that a work-item has learnt of: those through these channels, numbered up to `lastNumber`.
struct Knowledge {
  static constexpr unsigned kChannels = 64;

  uint64_t channels = 0;
  uint64_t lastNumber = 0;

  void join(const Knowledge& other);
};

// Any thread may call these.
class Releases {
 public:
  Releases(unsigned itemBits, unsigned localBits);

  // The accesses that the work-item made before `own`, and that its group made before `ofGroup`.
  Knowledge add(uint64_t item, unsigned channel, const Times& own, const Times& ofGroup);
  bool cover(uint64_t item, unsigned memory, uint64_t time, const Knowledge& known) const;

  // Through channels whose scope is the device.
  void send(unsigned channel, const Knowledge& knowledge);
  Knowledge receive(unsigned channel) const;

 private:
  struct Summary {
    std::atomic<uint64_t> channels;
    std::atomic<uint64_t> firstNumber;
    std::array<std::atomic<uint64_t>, kMemories> before;
  };
  struct Channel {
    std::atomic<uint64_t> channels;
    std::atomic<uint64_t> lastNumber;
  };

  // The work-item's, and its group's.
  std::array<Summary*, 2> summariesOf(uint64_t item) const;

  unsigned localBits_;
  uint64_t capacity_;
  ZeroedMemory summaries_;
  std::atomic<uint64_t> count_ = 0;
  std::array<Channel, Knowledge::kChannels> channels_{};
};

}  // namespace weft::check
