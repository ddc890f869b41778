#include "tools/imitate/imitator.hpp"

#include <atomic>
#include <bit>
#include <cstring>
#include <optional>

#include "core/memory.hpp"
#include "core/settings.hpp"
#include "support/digest.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::imitate {
namespace {

// A vast buffer is often used sparsely, and filling it all would make it resident.
constexpr size_t kMaxFilledBytes = size_t{256} << 20;
// In a large launch neighbours stay together, as they share what the caches hold.
constexpr size_t kShuffledRuns = 64;
constexpr uint64_t kOddFactor = 0x9e3779b97f4a7c15;

uint64_t seeded(uint64_t number) { return XXH3_64bits_withSeed(&number, sizeof number, settings().seed); }

// A permutation of the numbers below `count`, which needs no table.
class Shuffle {
 public:
  explicit Shuffle(uint64_t count) : count_(count), bits_(std::bit_width(count - 1)) {}

  // Each step permutes the numbers of `bits_` bits, and those that are too large are permuted again.
  uint64_t operator()(uint64_t number) const {
    const uint64_t mask = bits_ == 0 ? 0 : UINT64_MAX >> (64 - bits_);
    do {
      for (const uint64_t key : keys_) {
        number = (number * kOddFactor + key) & mask;
        number ^= number >> (bits_ / 2 + 1);
      }
    } while (number >= count_);
    return number;
  }

 private:
  uint64_t count_;
  unsigned bits_;
  std::array<uint64_t, 3> keys_{seeded(0), seeded(1), seeded(2)};
};

class ShuffledLaunch final : public WrappedCommand {
 public:
  using WrappedCommand::WrappedCommand;

  // Groups that wait for earlier ones work on a GPU, which starts them in order.
  Workload prepare(unsigned workers) override {
    const Workload work = WrappedCommand::prepare(workers);
    if (work.piecesWait || work.pieces <= 1) return work;
    runLength_ = std::max<size_t>(work.pieces / kShuffledRuns, 1);
    runs_ = work.pieces / runLength_;
    shuffle_.emplace(runs_);
    return work;
  }

  void run(size_t begin, size_t end, WorkerSlot& slot) override {
    if (!shuffle_) return WrappedCommand::run(begin, end, slot);
    for (size_t turn = begin; turn < end; ++turn) {
      const size_t run = turn / runLength_;
      const size_t piece = run < runs_ ? (*shuffle_)(run)*runLength_ + turn % runLength_ : turn;
      WrappedCommand::run(piece, piece + 1, slot);
    }
  }

 private:
  size_t runLength_ = 1;
  size_t runs_ = 0;
  std::optional<Shuffle> shuffle_;
};

class Imitator final : public Observer {
 public:
  void memoryCreated(Memory& memory) override {
    if (memory.parent() || (memory.flags() & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))) return;
    const size_t bytes = std::min(memory.size(), kMaxFilledBytes);
    memory.allocation().expectUse(bytes);
    uint64_t state = seeded(created_++);
    for (size_t at = 0; at < bytes; at += sizeof state) {
      state = state * kOddFactor + 1;
      const uint64_t word = state ^ state >> 32;
      std::memcpy(memory.data() + at, &word, std::min(sizeof word, bytes - at));
    }
  }

  void wrapLaunch(CommandSlot command, const LaunchDetails& /*launch*/) override {
    command = std::make_unique<ShuffledLaunch>(std::move(command));
  }

 private:
  std::atomic<uint64_t> created_ = 0;
};

}  // namespace

std::unique_ptr<Observer> makeImitatorIfAsked() { return settings().card ? std::make_unique<Imitator>() : nullptr; }

}  // namespace weft::imitate
