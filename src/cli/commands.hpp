// The subcommands of `weft`. Each gets the arguments from its own name on, and returns the exit status or throws.
#pragma once

#include <span>
#include <stdexcept>

namespace weft::cli {

using Arguments = std::span<char*>;

// Ends the command with its usage line and exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

int runDemo(Arguments arguments);

}  // namespace weft::cli
