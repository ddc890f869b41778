#include "support/system_names.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <iterator>

namespace weft {

pid_t threadId() { return static_cast<pid_t>(syscall(SYS_gettid)); }

const char* signalName(int signal) {
  static constexpr const char* kNames[] = {
      nullptr,     "SIGHUP",  "SIGINT",    "SIGQUIT", "SIGILL",   "SIGTRAP", "SIGABRT", "SIGBUS",
      "SIGFPE",    "SIGKILL", "SIGUSR1",   "SIGSEGV", "SIGUSR2",  "SIGPIPE", "SIGALRM", "SIGTERM",
      "SIGSTKFLT", "SIGCHLD", "SIGCONT",   "SIGSTOP", "SIGTSTP",  "SIGTTIN", "SIGTTOU", "SIGURG",
      "SIGXCPU",   "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGPOLL", "SIGPWR",  "SIGSYS"};
  static_assert(SIGBUS == 7 && std::size(kNames) == SIGSYS + 1, "the architecture numbers its signals otherwise");
  return signal > 0 && signal <= SIGSYS ? kNames[signal] : nullptr;
}

}  // namespace weft
