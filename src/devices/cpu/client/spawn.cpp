#include "devices/cpu/client/spawn.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string_view>

#include "abi/channel.hpp"

// The C library's own name for `clone`, which ThreadSanitizer would take for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

namespace weft::cpu {
namespace {

constexpr size_t kStackBytes = 32 << 10;
// The new process borrows the memory, and its parent waits, until it calls exec or ends.
constexpr int kBorrowsMemory = CLONE_VM | CLONE_VFORK;

// The time zone is for __TIME__, and an emulator needs its settings to start the compiler at all. Nothing else may
// steer the compiler, least of all LD_PRELOAD.
bool isPassedOn(std::string_view variable) {
  return variable.starts_with("TZ=") || variable.starts_with("QEMU_") ||
         variable.substr(0, variable.find('=')).ends_with("SAN_OPTIONS");
}

}  // namespace

Spawner::Spawner(const std::string& path, const std::string& argument)
    : arguments_{path.c_str(), argument.c_str(), nullptr},
      stacks_(2 * kStackBytes),
      programStack_(&stacks_[kStackBytes]) {
  for (char** variable = environ; variable && *variable; ++variable)
    if (isPassedOn(*variable)) environment_.push_back(*variable);
  environment_.push_back(nullptr);
}

int Spawner::startDetached(int socket) noexcept {
  socket_ = socket;
  // The application's handlers must not run in a process that shares its memory.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  // A child that has no exit signal is invisible to `wait`. Emulators insist on one.
  pid_t middle = __clone(runMiddleProcess, programStack_ + kStackBytes, kBorrowsMemory, this);
  if (middle < 0 && errno == EINVAL)
    middle = __clone(runMiddleProcess, programStack_ + kStackBytes, kBorrowsMemory | SIGCHLD, this);
  const int error = middle < 0 ? errno : 0;
  if (middle > 0) waitpid(middle, nullptr, __WALL);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return error;
}

// These three make bare system calls: whatever the application has put in front of the C library is not ready for them.
// They end with `exit_group`. Under qemu a thread's `exit` takes a lock that is held while any thread starts, so a new
// process may inherit it locked.
[[clang::disable_sanitizer_instrumentation]] int Spawner::runMiddleProcess(void* self) {
  const auto* spawner = static_cast<const Spawner*>(self);
  if (__clone(runProgram, spawner->programStack_, kBorrowsMemory | SIGCHLD, self) < 0) reportAndExit(spawner->socket_);
  syscall(SYS_exit_group, 0);
  return 0;
}

[[clang::disable_sanitizer_instrumentation]] int Spawner::runProgram(void* self) {
  const auto* spawner = static_cast<const Spawner*>(self);
  if (spawner->socket_ == kChannelDescriptor)
    syscall(SYS_fcntl, kChannelDescriptor, F_SETFD, 0);
  else
    syscall(SYS_dup3, spawner->socket_, kChannelDescriptor, 0);
  syscall(SYS_close, STDERR_FILENO);  // where the dynamic linker would complain
  syscall(SYS_execve, spawner->arguments_[0], spawner->arguments_.data(), spawner->environment_.data());
  reportAndExit(kChannelDescriptor);
  return 0;
}

[[clang::disable_sanitizer_instrumentation]] void Spawner::reportAndExit(int socket) {
  const struct {
    MessageHead head;
    int error;
  } message{{MessageKind::ExecError, sizeof(int)}, errno};
  syscall(SYS_write, socket, &message, sizeof message.head + sizeof message.error);
  syscall(SYS_exit_group, 1);
}

}  // namespace weft::cpu
