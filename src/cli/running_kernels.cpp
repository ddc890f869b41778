#include "cli/running_kernels.hpp"

#include <sys/mman.h>

#include <cstdio>
#include <cstring>
#include <system_error>

#include "cli/table.hpp"
#include "support/text.hpp"

namespace weft::cli {

RunningKernels::RunningKernels() : file_(memfd_create("weft-status", MFD_CLOEXEC)) {
  void* shared = ftruncate(file_.descriptor(), sizeof(RunStatus)) == 0
                     ? mmap(nullptr, sizeof(RunStatus), PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0)
                     : MAP_FAILED;
  if (shared == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot share memory with the application");
  status_ = static_cast<RunStatus*>(shared);
  setenv("WEFT_SUPERVISOR", concat("/proc/", getpid(), "/fd/", file_.descriptor()).c_str(), 1);
}

RunningKernels::~RunningKernels() { munmap(status_, sizeof(RunStatus)); }

void RunningKernels::announce(int signal) {
  for (const RunStatus::Launch& launch : status_->running) {
    if (launch.process == 0) continue;
    const std::string kernel = printable({launch.kernel.data(), strnlen(launch.kernel.data(), launch.kernel.size())});
    const char* name = sigabbrev_np(signal);
    if (announced_.emplace(signal, kernel).second)
      std::fputs(concat("weft: ", name ? concat("SIG", name) : concat("signal ", signal), " came while kernel `",
                        kernel, "` was running\n")
                     .c_str(),
                 stderr);
  }
}

}  // namespace weft::cli
