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
  explicit Ending(int waitStatus) : waitStatus_(waitStatus) {}

  bool succeeded() const { return waitStatus_ == 0; }
  // Returns the exit status, or dies of the same signal.
  int passOn() const;

 private:
  int waitStatus_;
};

// The file that running `program` would load. Throws CannotRun.
std::string findProgram(const std::string& program);

// These throw CannotRun.
[[noreturn]] void becomeProgram(const Words& line);
// Waits for it, and passes on the signals that are sent to this process meanwhile.
Ending superviseProgram(const Words& line);

}  // namespace weft::cli
