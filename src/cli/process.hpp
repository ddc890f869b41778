// Runs an application so that its caller cannot tell that `weft` stands between them.
#pragma once

#include <system_error>

#include "cli/command.hpp"

namespace weft::cli {

class CannotRun : public std::system_error {
 public:
  CannotRun(int reason, const std::string& program)
      : system_error(reason, std::generic_category(), "cannot run " + program) {}

  // As a shell's.
  int exitStatus() const { return code().value() == ENOENT ? 127 : 126; }
};

// How a process ended.
class Ending {
 public:
  // What cut the run short, in any of its processes.
  struct Mishaps {
    bool wasCutShort = false;
    bool hasTimedOut = false;
    bool hasCrashed = false;
  };

  Ending(int waitStatus, Mishaps mishaps) : waitStatus_(waitStatus), mishaps_(mishaps) {}

  bool succeeded() const { return waitStatus_ == 0 && !mishaps_.hasTimedOut && !mishaps_.hasCrashed; }
  bool ranToItsEnd() const { return succeeded() && !mishaps_.wasCutShort; }
  // Returns the exit status, or dies of the same signal.
  int passOn() const;

 private:
  int waitStatus_;
  Mishaps mishaps_;
};

inline constexpr Option kTimeoutOption{"timeout", "SECONDS", "End a launch that takes longer, and say where it was",
                                       "WEFT_TIMEOUT"};

// The file that running `program` would load. Throws CannotRun.
std::string findProgram(const std::string& program);

// These throw CannotRun.
[[noreturn]] void becomeProgram(const Words& line);
// Waits for it, and passes on the signals that are sent to this process meanwhile. Says which kernels a signal met.
Ending superviseProgram(const Words& line);

}  // namespace weft::cli
