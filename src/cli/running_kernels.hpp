#pragma once

#include <set>
#include <string>

#include "support/own_file.hpp"
#include "tools/supervise/run_status.hpp"

namespace weft::cli {

// Sets WEFT_SUPERVISOR, and learns through it what the application's kernels are doing.
class RunningKernels {
 public:
  RunningKernels();
  RunningKernels(const RunningKernels&) = delete;
  ~RunningKernels();

  // Names those that are running on standard error, but each only once for one signal.
  void announce(int signal);
  // Once the application has ended: passes on a report that went elsewhere, and returns whether a launch never ended.
  bool conclude(pid_t child);
  bool hasTimedOut() const { return status_->timeouts != 0; }
  bool hasCrashed() const { return status_->crashes != 0; }

 private:
  using Announcement = std::pair<int, std::string>;

  OwnFile file_;
  RunStatus* status_;
  std::set<Announcement> announced_;
};

}  // namespace weft::cli
