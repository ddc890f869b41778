#include "devices/cpu/client/compiler_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "devices/cpu/client/spawn.hpp"
#include "support/archive.hpp"
#include "support/sync.hpp"
#include "support/text.hpp"

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;

// A compiler at work says each second that it is alive.
constexpr unsigned kMaxSilentSeconds = 20;

CompilerFailure cannotStart(int error) {
  return {CompilerFailure::Unavailable,
          concat("cannot start the compiler, ", compilerPath(), ": ", std::generic_category().message(error))};
}

// It counts the seconds in which this process ran, so a stop by the shell or by a debugger is no silence.
bool awaitUnlessSilent(int socket, short events) {
  pollfd channel{socket, events, 0};
  for (unsigned seconds = 0; seconds < kMaxSilentSeconds; ++seconds)
    for (const Clock::time_point end = Clock::now() + 1s; Clock::now() < end;)
      if (poll(&channel, 1, 1000) > 0) return true;
  return false;
}

// An application that has closed its standard streams may still write to their numbers.
int aboveStandardStreams(int descriptor) {
  if (descriptor > STDERR_FILENO) return descriptor;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

}  // namespace

CompilerProcess::CompilerProcess() {
  const std::string& path = compilerPath();
  const std::string& id = compilerId();
  Spawner spawner(path, id);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannotStart(errno);
  socket_ = aboveStandardStreams(ends[0]);
  const int error = fstat(socket_, &socketStatus_) == 0 ? spawner.startDetached(ends[1]) : EMFILE;
  close(ends[1]);
  if (error == 0) return;
  close(socket_);
  throw cannotStart(error);
}

CompilerProcess::~CompilerProcess() {
  if (hasSocket()) close(socket_);
  while (isAdopted_ && waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

bool CompilerProcess::hasSocket() const {
  struct stat now{};
  return fstat(socket_, &now) == 0 && now.st_dev == socketStatus_.st_dev && now.st_ino == socketStatus_.st_ino;
}

void CompilerProcess::disown() {
  if (hasSocket()) close(socket_);
  socket_ = -1;
  isAdopted_ = false;
}

std::optional<Answer> CompilerProcess::ask(MessageKind kind, std::string_view request, const CompilerLimits& limits,
                                           const ReadFile& readFile) {
  bool isAccepted = false;
  bool isSilent = false;
  const AwaitReady awaitReady = [&](short events) {
    isSilent = isSilent || !awaitUnlessSilent(socket_, events);
    return !isSilent;
  };
  // If this fails, the process may still have said why it ended.
  sendMessage(socket_, kind, {archive(limits), request}, awaitReady);
  while (std::optional<Message> message = receiveMessage(socket_, awaitReady)) {
    switch (message->kind) {
      case MessageKind::Accepted:
        if (pid_t parent = 0; unarchive(message->body, id_, parent)) isAdopted_ = parent == getpid();
        isAccepted = true;
        break;
      case MessageKind::ReadFile:
        sendMessage(socket_, MessageKind::File, {archive(readFile(message->body))}, awaitReady);
        break;
      case MessageKind::Result: return std::move(message->body);
      case MessageKind::Failure:
        if (CompilerFailure failure; unarchive(message->body, failure)) return failure;
        break;
      case MessageKind::ExecError:
        if (int error = 0; unarchive(message->body, error)) return cannotStart(error);
        break;
      default: break;
    }
  }
  // Its end of the socket is open, so the id is still its own.
  if (isSilent && id_ > 0) kill(id_, SIGKILL);
  if (isSilent) return CompilerFailure{CompilerFailure::Crash, "the compiler's process stopped answering"};
  if (!isAccepted) return std::nullopt;
  return CompilerFailure{CompilerFailure::Crash,
                         "the compiler's process was killed, perhaps because the system ran short of memory"};
}

}  // namespace weft::cpu
