#include "devices/cpu/exec/shared_work.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace weft::cpu {
namespace {

struct Recorder final : Command {
  Workload prepare(unsigned /*workers*/) override { return {}; }
  void run(size_t begin, size_t end, WorkerSlot& /*slot*/) override {
    while (begin < end) pieces.push_back(begin++);
  }

  std::vector<size_t> pieces;
};

TEST(SharedWork, StartsWithTheFirstPieceWhicheverThreadComesFirst) {
  std::vector<size_t> inOrder(100);
  std::iota(inOrder.begin(), inOrder.end(), 0);
  SharedWork work;
  for (const unsigned share : {2, 0, 1}) {
    Recorder command;
    WorkerSlot slot;
    work.deal(command, 0, inOrder.size(), 3, /*inOrder=*/false);
    work.work(share, slot);
    work.collect();
    EXPECT_EQ(command.pieces, inOrder);
    EXPECT_EQ(slot.index, share);
  }
}

}  // namespace
}  // namespace weft::cpu
