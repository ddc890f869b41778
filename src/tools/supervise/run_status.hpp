// The memory that the `weft` command shares with the processes that it runs, as the file of WEFT_SUPERVISOR.
// It outlives them, so the command can tell what was running when one was killed.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace weft {

struct RunStatus {
  struct Launch {
    std::atomic<int32_t> process;  // 0 if the place is free
    std::array<char, 124> kernel;  // cut short if need be, and ends in a zero
  };

  std::atomic<uint32_t> timeouts;
  std::atomic<uint32_t> crashes;
  std::array<Launch, 127> running;
  // A test runner may keep standard error to itself and die with it, so the report of a crash is also left here, unless
  // it went to this file, which is the command's own.
  std::array<uint64_t, 2> errorDeviceAndInode;
  std::atomic<uint32_t> reportBytes;
  std::array<char, 16384> report;
};

}  // namespace weft
