#include "tools/supervise/crash_report.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <bit>
#include <cstdio>
#include <cstring>

#include "core/memory.hpp"
#include "core/pages.hpp"
#include "devices/cpu/exec/printf_buffer.hpp"
#include "support/fork.hpp"
#include "support/own_stack.hpp"
#include "support/system_names.hpp"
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
  if (Dl_info library{}; !search.frame && dladdr(std::bit_cast<void*>(instruction), &library) != 0)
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
  const auto address = reinterpret_cast<uintptr_t>(signal.si_addr);
  if (signal.si_code == SI_KERNEL) return "the address is one that no memory can have";
  if (signal.si_signo == SIGBUS && signal.si_code == BUS_ADRALN)
    return concat("the address ", signal.si_addr, " is not aligned as the access needs");
  std::string text = concat("the address ", signal.si_addr,
                            address < kNullPageEnd ? " is that of a null pointer" : " is in no memory that it may use");
  uintptr_t nearest = address < kNullPageEnd ? 0 : UINTPTR_MAX;
  for (size_t index = 0; index < launch.memory.size(); ++index) {
    const Memory* memory = launch.memory[index];
    if (!memory) continue;
    const auto start = reinterpret_cast<uintptr_t>(memory->data());
    const uintptr_t end = start + memory->size();
    const bool isBefore = static_cast<intptr_t>(address - start) < 0;
    const uintptr_t distance = isBefore ? start - address : address - std::min(address, end);
    if (distance >= nearest) continue;
    nearest = distance;
    text =
        concat("the address is ",
               isBefore        ? concat(distance, " bytes before")
               : address < end ? concat("byte ", address - start, " of")
                               : concat(distance, " bytes past the end of"),
               " `", launch.kernel.args[index].name, "`, the nearest argument, which has ", memory->size(), " bytes");
  }
  return text;
}

// It allocates nothing.
void tell(RunStatus& status, std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
  struct stat own{};
  if (fstat(STDERR_FILENO, &own) == 0 && status.errorDeviceAndInode == std::array<uint64_t, 2>{own.st_dev, own.st_ino})
    return;
  if (const size_t start = status.reportBytes.fetch_add(text.size()); start < status.report.size())
    text.copy(&status.report[start], status.report.size() - start);
}

void report(const LaunchFacts& launch, const WorkerSlot& slot, const siginfo_t& signal, uintptr_t instruction,
            RunStatus& status, bool& hasReported) {
  slot.context->output->flush();
  std::fflush(stdout);
  clearProgress();
  const uint32_t frame = frameOfFault(launch, instruction);
  const std::vector<Place> places =
      frame != 0 ? placesOf(launch.program, launch.traits.lines.frames, frame) : std::vector<Place>();
  tell(status,
       renderError(places, concat("kernel `", launch.kernel.name, "` crashed with ", signalName(signal.si_signo),
                                  " in ", describe(launch.gangIn(*slot.context), "one of the work-items"))));
  hasReported = true;
  const auto note = [&](Note text) { tell(status, renderNotes(std::array{std::move(text)})); };
  if (!launch.frameAt(instruction) && frame == 0)
    note({"it has left its own code, as after an overrun of a private array"});
  else if (signal.si_signo == SIGSEGV || signal.si_signo == SIGBUS)
    note({describeAddress(launch, signal)});
  findStrayAccess(launch, slot, launch.traits.lines.frames[frame], [&](const std::optional<Note>& access) {
    note(access.value_or(Note{"`weft check` finds an access out of bounds before it does harm"}));
    _exit(0);
  });
}

// Unlike fork, this runs none of the application's handlers, and sends it no SIGCHLD unless an emulator insists.
pid_t copyProcess() {
  const long copy = syscall(SYS_clone, 0, 0, 0, 0, 0);
  return static_cast<pid_t>(copy < 0 && errno == EINVAL ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : copy);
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

// The application's stack for signals may be small.
[[noreturn]] void reportOnOwnStack(const std::function<void()>& report) try {
  constexpr size_t kStackBytes = 8 << 20;
  const Pages stack(kStackBytes);
  callOnStack({stack.data(), kStackBytes}, [&] {
    try {
      report();
    } catch (...) {
      _exit(1);
    }
  });
  _exit(0);
} catch (...) {
  _exit(1);
}

}  // namespace

void reportCrash(const LaunchFacts& launch, const WorkerSlot& slot, const siginfo_t& signal, uintptr_t instruction,
                 RunStatus& status) {
  void* shared = mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto* hasReported = shared != MAP_FAILED ? static_cast<bool*>(shared) : nullptr;
  const pid_t copy = hasReported ? copyProcess() : -1;
  if (copy == 0) {
    prepareCopy();
    reportOnOwnStack([&] { report(launch, slot, signal, instruction, status, *hasReported); });
  }
  while (copy > 0 && waitpid(copy, nullptr, __WALL) < 0 && errno == EINTR) {
  }
  if (hasReported && *hasReported) return;
  const SourceFrame& frame = launch.traits.lines.frames[launch.frameAt(instruction).value_or(0)];
  const Gang gang = launch.gangIn(*slot.context);
  std::array<char, 512> line{};
  std::snprintf(line.data(), line.size(),
                "%.200s:%u: error: kernel `%.200s` crashed with %s near work-item (%zu, %zu, %zu)\n",
                frame.line != 0 ? frame.file.c_str() : kSourceName, frame.line, launch.kernel.name.c_str(),
                signalName(signal.si_signo), gang.first[0], gang.first[1], gang.first[2]);
  tell(status, line.data());
}

}  // namespace weft::supervise
