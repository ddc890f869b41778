#include "compiler/process/supervision.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstring>
#include <ctime>
#include <new>

#include "abi/program_limits.hpp"

namespace weft::compiler {
namespace {

constexpr suseconds_t kTickMicroseconds = 100'000;
constexpr unsigned kTicksPerSecond = 10;
constexpr size_t kGuardBytes = 1 << 20;
// The sanitizers reserve terabytes.
constexpr bool kLimitsAddressSpace = __has_feature(address_sanitizer) + __has_feature(thread_sanitizer) == 0;

// Signal handlers read these.
std::span<std::byte> compilerStack;
rlimit inheritedAddressSpace{};
CompilerLimits currentLimits;
double deadline = 0;  // in CPU seconds
volatile std::sig_atomic_t isSending = 0;

// Has room for any reason, as there may be no memory left to allocate.
struct Reason {
  llvm::SmallString<8192> text;
  llvm::raw_svector_ostream stream{text};
};

double cpuSeconds() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

// The events that came within the time.
short pollChannel(short events, int milliseconds) {
  pollfd channel{kChannelDescriptor, events, 0};
  while (poll(&channel, 1, milliseconds) < 0) continue;
  return channel.revents;
}

bool awaitChannel(short events) { return pollChannel(events, -1) != 0; }

void send(MessageKind kind, std::initializer_list<std::string_view> body) {
  isSending = 1;
  if (!sendMessage(kChannelDescriptor, kind, body, awaitChannel)) _exit(EXIT_SUCCESS);
  isSending = 0;
}

template <class T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void describeOutput(llvm::raw_ostream& reason) {
  std::array<char, 4096> output;
  if (const ssize_t count = pread(STDERR_FILENO, output.data(), output.size(), 0); count > 0)
    reason << '\n' << llvm::StringRef(output.data(), count);
}

void onTick(int /*signal*/) {
  static unsigned ticks = 0;
  if (isSending) return;
  const int savedError = errno;
  const short events = pollChannel(POLLOUT | POLLRDHUP, 0);
  if (events & ~POLLOUT) _exit(EXIT_SUCCESS);
  if (cpuSeconds() > deadline) {
    Reason reason;
    reason.stream << "the compiler reached its time limit of " << currentLimits.cpuSeconds << " s of CPU time";
    failRequest(CompilerFailure::Time, reason.text.str());
  }
  if (++ticks % kTicksPerSecond == 0 && events == POLLOUT) send(MessageKind::Alive, {});
  errno = savedError;
}

[[noreturn]] void onOutOfMemory() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  Reason reason;
  if (limit.rlim_cur == inheritedAddressSpace.rlim_cur)
    reason.stream << "the compiler ran out of memory";
  else
    reason.stream << "the compiler reached its memory limit of " << (currentLimits.memoryBytes >> 20) << " MiB";
  if (limit.rlim_cur == inheritedAddressSpace.rlim_cur && limit.rlim_cur != RLIM_INFINITY)
    reason.stream << " under the memory limit of " << (limit.rlim_cur >> 20) << " MiB that ulimit -v sets";
  failRequest(CompilerFailure::Memory, reason.text.str());
}

void onCrash(int number, siginfo_t* details, void* /*context*/) {
  Reason reason;
  const uintptr_t belowStack =
      reinterpret_cast<uintptr_t>(compilerStack.data()) - reinterpret_cast<uintptr_t>(details->si_addr);
  if (number == SIGSEGV && belowStack <= kGuardBytes) {
    reason.stream << "the source nests too deeply: the compiler reached its stack limit of "
                  << (compilerStack.size() >> 20) << " MiB";
  } else {
    reason.stream << "the compiler crashed (" << strsignal(number) << ')';
    describeOutput(reason.stream);
  }
  failRequest(CompilerFailure::Crash, reason.text.str().rtrim());
}

void onFatalError(void* /*unused*/, const char* message, bool /*wantsCrashReport*/) {
  Reason reason;
  reason.stream << "internal compiler error: " << message;
  failRequest(CompilerFailure::Internal, reason.text.str().rtrim());
}

void handleSignals() {
  static std::array<std::byte, 256 << 10> handlerStack;
  const stack_t alternate{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  sigaltstack(&alternate, nullptr);
  for (int number = 1; number < NSIG; ++number) std::signal(number, number == SIGXFSZ ? SIG_IGN : SIG_DFL);
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  action.sa_handler = onTick;
  sigaction(SIGALRM, &action, nullptr);
  action.sa_flags |= SA_SIGINFO | SA_RESETHAND;
  action.sa_sigaction = onCrash;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) sigaction(number, &action, nullptr);
  sigprocmask(SIG_SETMASK, &action.sa_mask, nullptr);
}

void setTicks(suseconds_t interval) {
  const itimerval timer{{0, interval}, {0, interval}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

std::span<std::byte> superviseProcess() {
  const rlimit noCoreFile{0, 0};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  getrlimit(RLIMIT_AS, &inheritedAddressSpace);
  handleSignals();
  std::set_new_handler(onOutOfMemory);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { onOutOfMemory(); });
  llvm::install_fatal_error_handler(onFatalError);

  const size_t bytes = std::bit_floor(std::min<uint64_t>(kCompilerStackBytes, inheritedAddressSpace.rlim_cur / 8));
  void* start = mmap(nullptr, kGuardBytes + bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) onOutOfMemory();
  mprotect(start, kGuardBytes, PROT_NONE);
  return compilerStack = {static_cast<std::byte*>(start) + kGuardBytes, bytes};
}

Supervision::Supervision(const CompilerLimits& limits) {
  currentLimits = limits;
  deadline = cpuSeconds() + limits.cpuSeconds;
  rlimit space = inheritedAddressSpace;
  space.rlim_cur = std::min<rlim_t>(space.rlim_cur, limits.memoryBytes + compilerStack.size());
  if (kLimitsAddressSpace) setrlimit(RLIMIT_AS, &space);
  setTicks(kTickMicroseconds);
}

Supervision::~Supervision() {
  setTicks(0);
  setrlimit(RLIMIT_AS, &inheritedAddressSpace);
}

void reply(MessageKind kind, std::string_view body) {
  if (kind == MessageKind::Result) setTicks(0);  // nothing may follow it
  send(kind, {body});
}

std::optional<Message> awaitMessage(int milliseconds) {
  if (pollChannel(POLLIN, milliseconds) == 0) return std::nullopt;
  return receiveMessage(kChannelDescriptor, awaitChannel);
}

void failRequest(CompilerFailure::Kind kind, std::string_view reason) {
  setTicks(0);
  send(MessageKind::Failure, {bytesOf(kind), bytesOf(uint64_t{reason.size()}), reason});
  _exit(EXIT_FAILURE);
}

}  // namespace weft::compiler
