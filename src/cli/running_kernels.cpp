#include "cli/running_kernels.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "cli/table.hpp"
#include "support/system_names.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

std::string kernelOf(const RunStatus::Launch& launch) {
  return printable({launch.kernel.data(), strnlen(launch.kernel.data(), launch.kernel.size())});
}

// On a terminal, the line may have the checker's progress or an echo of Ctrl-C.
void say(const std::string& text) {
  std::fprintf(stderr, "%sweft: %s\n", isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "", text.c_str());
}

}  // namespace

RunningKernels::RunningKernels() : file_(memfd_create("weft-status", MFD_CLOEXEC)) {
  void* shared = ftruncate(file_.descriptor(), sizeof(RunStatus)) == 0
                     ? mmap(nullptr, sizeof(RunStatus), PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0)
                     : MAP_FAILED;
  if (shared == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot share memory with the application");
  status_ = static_cast<RunStatus*>(shared);
  if (struct stat errors{}; fstat(STDERR_FILENO, &errors) == 0)
    status_->errorDeviceAndInode = {errors.st_dev, errors.st_ino};
  setenv("WEFT_SUPERVISOR", concat("/proc/", getpid(), "/fd/", file_.descriptor()).c_str(), 1);
}

RunningKernels::~RunningKernels() { munmap(status_, sizeof(RunStatus)); }

void RunningKernels::announce(int signal) {
  const char* name = signalName(signal);
  const bool isFault = std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT}, signal) != 0;
  for (const RunStatus::Launch& launch : status_->running)
    if (launch.process != 0 && announced_.emplace(signal, kernelOf(launch)).second)
      say(concat(name ? name : concat("signal ", signal), " came while kernel `", kernelOf(launch), "` was running",
                 isFault ? "; `weft check` finds a stray write before it does harm" : ""));
}

bool RunningKernels::conclude(pid_t child) {
  const std::string_view report(status_->report.data(), std::min<size_t>(status_->reportBytes, status_->report.size()));
  std::fwrite(report.data(), 1, report.size(), stderr);
  bool wasCutShort = false;
  for (const RunStatus::Launch& launch : status_->running) {
    if (launch.process == 0 || (launch.process != child && kill(launch.process, 0) == 0)) continue;
    wasCutShort = true;
    if (launch.process != child && std::ranges::count(announced_, kernelOf(launch), &Announcement::second) == 0)
      say(concat("process ", launch.process.load(), " ended while kernel `", kernelOf(launch), "` was running"));
  }
  return wasCutShort;
}

}  // namespace weft::cli
