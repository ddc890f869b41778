// The socket between the library and the compiler's process.
//
// The library sends a request. The compiler answers Accepted, then any number of Alive and ReadFile, then Result or
// Failure. After a Result it takes the next request.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

// The compiler's process finds its end here, and the id of the compiler that the library expects in its argument.
inline constexpr int kChannelDescriptor = 3;

// The comments say what each one's body holds.
enum class MessageKind : uint64_t {
  Program,   // CompilerLimits, ProgramRequest
  Variant,   // CompilerLimits, VariantRequest
  File,      // DiskFile
  Accepted,  // the compiler's process id, and its parent's
  Alive,     // nothing; sent each second
  ReadFile,  // a path
  Result,    // ProgramResult or CompiledVariant
  Failure,   // CompilerFailure
  ExecError  // the errno value with which the compiler could not be started
};

struct CompilerLimits {
  uint32_t cpuSeconds = 0;
  uint64_t memoryBytes = 0;
};

struct MessageHead {
  MessageKind kind;
  uint64_t bytes;
};

struct Message {
  MessageKind kind;
  std::string body;
};

// Returns whether all of a message went. It allocates nothing, so a signal handler may call it.
// `awaitReady` takes poll's events and blocks until the socket has one, or returns false to give up.
using AwaitReady = std::function<bool(short events)>;
bool sendMessage(int socket, MessageKind kind, std::initializer_list<std::string_view> body,
                 const AwaitReady& awaitReady);
// Nothing if the other end is gone.
std::optional<Message> receiveMessage(int socket, const AwaitReady& awaitReady);

}  // namespace weft
