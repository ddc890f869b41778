#pragma once

#include <chrono>
#include <string>
#include <utility>

#include "support/text.hpp"

namespace weft {

// Times the stages of a build for the log.
class Stopwatch {
 public:
  // Such as "12.3 ms", since the last lap.
  std::string lap() {
    const Clock::time_point now = Clock::now();
    const auto tenths = (now - std::exchange(start_, now)) / std::chrono::microseconds(100);
    return concat(tenths / 10, '.', tenths % 10, " ms");
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace weft
