#include "tools/supervise/crash_report.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdio>
#include <cstring>

#include "core/memory.hpp"
#include "devices/cpu/exec/printf_buffer.hpp"
#include "support/fork.hpp"
#include "tools/diagnostics.hpp"
#include "tools/supervise/stray_access.hpp"

namespace weft::supervise {
namespace {

// The copy may find a lock taken, or the kernel may not end the second time.
constexpr unsigned kPatienceSeconds = 20;
constexpr uintptr_t kNullPageEnd = 1 << 16;

// The fault may be in a function that the kernel has called, such as printf.
uint32_t frameOfFault(const LaunchFacts& launch, uintptr_t instruction) {
  struct Search {
    const LaunchFacts& launch;
    std::optional<uint32_t> frame;
  } search{launch, launch.frameAt(instruction)};
  if (!search.frame)
    _Unwind_Backtrace(
        [](_Unwind_Context* caller, void* state) {
          auto& own = *static_cast<Search*>(state);
          own.frame = own.launch.frameAt(_Unwind_GetIP(caller) - 1);
          return own.frame ? _URC_END_OF_STACK : _URC_NO_REASON;
        },
        &search);
  return search.frame.value_or(0);
}

std::string describeAddress(const LaunchFacts& launch, const siginfo_t& signal) {
  if (signal.si_code == SI_KERNEL) return "the address is one that no memory can have";
  const auto address = reinterpret_cast<uintptr_t>(signal.si_addr);
  std::string text = concat("the address ", signal.si_addr,
                            address < kNullPageEnd ? " is that of a null pointer" : " is in no memory that it may use");
  uintptr_t nearest = address < kNullPageEnd ? 0 : UINTPTR_MAX;
  for (size_t index = 0; index < launch.memory.size(); ++index) {
    const Memory* memory = launch.memory[index];
    if (!memory) continue;
    const auto start = reinterpret_cast<uintptr_t>(memory->data());
    const uintptr_t end = start + memory->size();
    const uintptr_t distance = address < start ? start - address : address - std::min(address, end);
    if (distance >= nearest) continue;
    nearest = distance;
    text =
        concat("the address is ",
               address < start ? concat(distance, " bytes before")
               : address < end ? concat("byte ", address - start, " of")
                               : concat(distance, " bytes past the end of"),
               " `", launch.kernel.args[index].name, "`, the nearest argument, which has ", memory->size(), " bytes");
  }
  return text;
}

void report(const LaunchFacts& launch, const WorkerSlot& slot, const siginfo_t& signal, uintptr_t instruction,
            bool& hasReported) {
  slot.context->output->flush();
  std::fflush(stdout);
  const uint32_t frame = frameOfFault(launch, instruction);
  const std::vector<Place> places =
      frame != 0 ? placesOf(launch.program, launch.traits.lines.frames, frame) : std::vector<Place>();
  printDiagnostics(
      renderError(places, concat("kernel `", launch.kernel.name, "` crashed with SIG", sigabbrev_np(signal.si_signo),
                                 " in ", describe(launch.gangIn(*slot.context), "one of the work-items"))));
  hasReported = true;
  if (signal.si_signo != SIGSEGV && signal.si_signo != SIGBUS) return;
  printDiagnostics(renderNotes(std::array{Note{describeAddress(launch, signal)}}));
  const std::optional<Note> access = findStrayAccess(launch, slot, launch.traits.lines.frames[frame]);
  printDiagnostics(
      renderNotes(std::array{access.value_or(Note{"`weft check` finds an access out of bounds before it does harm"})}));
}

void prepareCopy() {
  ++forksSoFar;
  sigset_t fatal;
  sigemptyset(&fatal);
  for (const int signal : {SIGALRM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    std::signal(signal, [](int /*signal*/) { _exit(1); });
    sigaddset(&fatal, signal);
  }
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  alarm(kPatienceSeconds);
}

}  // namespace

void reportCrash(const LaunchFacts& launch, const WorkerSlot& slot, const siginfo_t& signal, uintptr_t instruction) {
  void* shared = mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto* hasReported = shared != MAP_FAILED ? static_cast<bool*>(shared) : nullptr;
  // Unlike fork, this runs none of the application's handlers, and sends it no SIGCHLD.
  const auto copy = static_cast<pid_t>(hasReported ? syscall(SYS_clone, 0, 0, 0, 0, 0) : -1);
  if (copy == 0) {
    prepareCopy();
    try {
      report(launch, slot, signal, instruction, *hasReported);
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  while (copy > 0 && waitpid(copy, nullptr, __WALL) < 0 && errno == EINTR) {
  }
  if (hasReported && *hasReported) return;
  const SourceFrame& frame = launch.traits.lines.frames[launch.frameAt(instruction).value_or(0)];
  const Gang gang = launch.gangIn(*slot.context);
  std::array<char, 512> line{};
  std::snprintf(line.data(), line.size(),
                "%.200s:%u: error: kernel `%.200s` crashed with SIG%s near work-item (%zu, %zu, %zu)\n",
                frame.file.c_str(), frame.line, launch.kernel.name.c_str(), sigabbrev_np(signal.si_signo),
                gang.first[0], gang.first[1], gang.first[2]);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), std::strlen(line.data()));
}

}  // namespace weft::supervise
