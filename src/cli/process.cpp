#include "cli/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <sstream>

#include "cli/running_kernels.hpp"

namespace weft::cli {
namespace {

constexpr std::array kRequestsToEnd{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
// The status with which timeout(1) exits.
constexpr int kTimedOutStatus = 124;

// Holds signals back for sigwaitinfo. Those of job control keep their effect, so that Ctrl-Z stops both processes.
class HeldSignals {
 public:
  HeldSignals() {
    sigfillset(&held_);
    for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&held_, signal);
    sigprocmask(SIG_BLOCK, &held_, &inheritedMask_);
    inheritedChildHandler_ = std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
  }

  void restore() const {
    std::signal(SIGCHLD, inheritedChildHandler_);
    sigprocmask(SIG_SETMASK, &inheritedMask_, nullptr);
  }

  // Leaves them held, so that one which was sent to the whole process group cannot cut a report short.
  Ending forwardUntilEnd(pid_t child, RunningKernels& kernels) const {
    bool wasSignalled = false;
    for (siginfo_t info;;) {
      if (int status = 0; waitpid(child, &status, WNOHANG) == child) {
        if (WIFSIGNALED(status)) kernels.announce(WTERMSIG(status));
        return {status, {kernels.conclude(child) || wasSignalled, kernels.hasTimedOut(), kernels.hasCrashed()}};
      }
      if (sigwaitinfo(&held_, &info) < 0 || info.si_signo == SIGCHLD) continue;
      if (std::ranges::count(kRequestsToEnd, info.si_signo) != 0) {
        wasSignalled = true;
        kernels.announce(info.si_signo);
      }
      // A terminal signals the whole process group, but for its hang-up, which only the session's leader gets.
      const bool fromTerminal = info.si_code == SI_KERNEL && (info.si_signo != SIGHUP || getsid(0) != getpid());
      if (!fromTerminal && info.si_pid != child) kill(child, info.si_signo);
    }
  }

 private:
  sigset_t held_;
  sigset_t inheritedMask_;
  sighandler_t inheritedChildHandler_;
};

}  // namespace

int Ending::passOn() const {
  if (!WIFSIGNALED(waitStatus_))
    return mishaps_.hasTimedOut                      ? kTimedOutStatus
           : waitStatus_ == 0 && mishaps_.hasCrashed ? EXIT_FAILURE
                                                     : WEXITSTATUS(waitStatus_);
  const int signal = WTERMSIG(waitStatus_);
  std::fflush(nullptr);
  const rlimit noCore{};  // or it would replace the application's
  setrlimit(RLIMIT_CORE, &noCore);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  return 128 + signal;
}

std::string findProgram(const std::string& program) {
  const auto runnable = [](const std::string& path) {
    return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path);
  };
  if (program.find('/') != std::string::npos) {
    if (!runnable(program)) throw CannotRun(access(program.c_str(), F_OK) == 0 ? EACCES : errno, program);
    return program;
  }
  const char* searched = std::getenv("PATH");
  std::istringstream folders(searched ? searched : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (std::string path = std::filesystem::path(folder) / program; runnable(path)) return path;
  throw CannotRun(ENOENT, program);
}

void becomeProgram(const Words& line) {
  execvp(line.front().c_str(), argumentVector(line).data());
  throw CannotRun(errno, line.front());
}

Ending superviseProgram(const Words& line) {
  const std::vector<char*> arguments = argumentVector(line);
  RunningKernels kernels;
  int failure[2];  // carries errno if exec fails
  if (pipe2(failure, O_CLOEXEC) != 0) throw CannotRun(errno, line.front());
  const HeldSignals signals;
  const pid_t child = fork();
  if (child < 0) throw CannotRun(errno, line.front());
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // which cannot be passed on
    signals.restore();
    execvp(arguments.front(), arguments.data());
    const int reason = errno;
    _exit(write(failure[1], &reason, sizeof reason) > 0 ? 127 : 126);
  }
  close(failure[1]);
  int reason = 0;
  const bool failed = read(failure[0], &reason, sizeof reason) > 0;
  close(failure[0]);
  const Ending ending = signals.forwardUntilEnd(child, kernels);
  if (failed) throw CannotRun(reason, line.front());
  return ending;
}

}  // namespace weft::cli
