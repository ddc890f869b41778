// Tells someone at a terminal how a long check is getting on.
#pragma once

#include <atomic>
#include <string_view>

#include "support/sync.hpp"

namespace weft::check {

// Of one launch. It does nothing unless standard error is a terminal.
class Progress {
 public:
  Progress(std::string_view kernel, uint64_t pieces);
  Progress(const Progress&) = delete;
  ~Progress();

  // Any thread may call it.
  void addPiece();

 private:
  std::string_view kernel_;
  uint64_t pieces_;
  Clock::time_point firstLine_;
  std::atomic<Clock::time_point> nextLine_;
  std::atomic<uint64_t> done_ = 0;
};

}  // namespace weft::check
