// Makes sure that the library always hears how its request ended, and that the process never outlives the library's.
// The process has one thread, so signals do the watching.
#pragma once

#include <span>

#include "abi/channel.hpp"
#include "abi/requests.hpp"

namespace weft::compiler {

// Turns crashes and LLVM's fatal errors into failures from now on. Returns the stack to compile on.
std::span<std::byte> superviseProcess();

// Holds the process to the limits while it lives.
class Supervision {
 public:
  explicit Supervision(const CompilerLimits& limits);
  Supervision(const Supervision&) = delete;
  ~Supervision();
};

// Ends the process if the library is gone.
void reply(MessageKind kind, std::string_view body);
// Nothing if none starts within that many milliseconds, or if the library is gone. A negative time has no end.
std::optional<Message> awaitMessage(int milliseconds);

// Tells the library, and ends the process.
[[noreturn]] void failRequest(CompilerFailure::Kind kind, std::string_view reason);

}  // namespace weft::compiler
