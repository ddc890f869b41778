#include "devices/cpu/common/compiler_thread.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <sys/mman.h>

#include <atomic>
#include <cfenv>
#include <csetjmp>
#include <cstdlib>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/fork.hpp"
#include "core/plain_locale.hpp"
#include "core/text.hpp"
#include "core/thread.hpp"
#include "devices/cpu/common/too_costly.hpp"

namespace weft::cpu {
namespace {

// What the C library reserves to give a thread its heap. With less, memory would run out while LLVM sets itself up,
// and the locks that it holds then would stop every later build.
constexpr size_t kLeastHeapBytes = size_t{128} << 20;
// So that builds go on in the room that an abandoned one leaves, which is that of its stack.
constexpr size_t kSmallStackBytes = size_t{32} << 20;

// No program within the other limits needs so much in one piece.
constexpr size_t kMaxRequestBytes = size_t{1} << 30;

struct Job {
  llvm::function_ref<llvm::Error()> work;
  size_t stackBytes;
  std::optional<std::string> failure;
  bool outOfMemory = false;
  bool tooCostly = false;
  std::atomic<bool> overdue = false;
  int locksHeld = 0;
  std::jmp_buf escape;
};

thread_local Job* currentJob = nullptr;
// Spares allocations the look at `currentJob`.
std::atomic<unsigned> overdueJobs = 0;
// A later job would wait for that lock for ever.
std::atomic<bool> abandonedALock = false;

// LLVM is built without exceptions, so unwinding through it would leave half-destroyed objects. This jumps over it.
[[noreturn]] void abandon() {
  if (currentJob->locksHeld > 0) abandonedALock = true;
  std::longjmp(currentJob->escape, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
}

[[noreturn]] void abandonForFatalError(void*, const char* reason, bool) {
  if (!currentJob) throw std::runtime_error(reason);
  currentJob->failure = concat("internal compiler error: ", reason);
  abandon();
}

[[noreturn]] void abandonForMemory() {
  if (!currentJob) throw std::bad_alloc();
  currentJob->outOfMemory = true;
  abandon();
}

void* runJob(void* argument) {
  currentJob = static_cast<Job*>(argument);
  std::fesetenv(FE_DFL_ENV);  // LLVM folds some constants with the host's arithmetic
  const PlainLocale locale;
  if (setjmp(currentJob->escape) != 0) return nullptr;  // NOLINT(modernize-avoid-setjmp-longjmp)
  try {
    llvm::Error error = currentJob->work();
    currentJob->tooCostly = error.isA<TooCostly>();
    if (error) currentJob->failure = llvm::toString(std::move(error));
  } catch (const std::exception& exception) {
    currentJob->failure = exception.what();
  }
  return nullptr;
}

bool hasRoomFor(size_t bytes) {
  void* probe = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

size_t affordableStackBytes() {
  for (const size_t bytes : {kCompilerStackBytes, kSmallStackBytes})
    if (hasRoomFor(bytes + kLeastHeapBytes)) return bytes;
  throw std::bad_alloc();
}

}  // namespace

// The library has its own hidden copies of LLVM and libstdc++, so the host's handlers are not these.
void catchFailuresInLlvm() {
  llvm::install_fatal_error_handler(abandonForFatalError);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { abandonForMemory(); });
  std::set_new_handler(abandonForMemory);
}

llvm::Error runOnCompilerThread(llvm::function_ref<llvm::Error()> work, std::chrono::seconds cpuTime) {
  if (abandonedALock)
    return llvm::createStringError(
        "an earlier compile failed while LLVM held a lock; this process can compile no more");
  const ForkRefusal refusal;
  Job job{work, affordableStackBytes()};
  const bool started = runOnNewThread(job.stackBytes, runJob, &job, [&](std::chrono::seconds used) {
    if (used >= cpuTime && !job.overdue.exchange(true)) ++overdueJobs;
  });
  if (job.overdue) --overdueJobs;
  if (!started || job.outOfMemory) throw std::bad_alloc();
  if (!job.tooCostly) return job.failure ? llvm::createStringError(*job.failure) : llvm::Error::success();
  if (job.failure) return tooCostly(*job.failure);
  return tooCostly(job.overdue ? concat("it takes the compiler more than ", cpuTime.count(),
                                        " s of CPU time; WEFT_COMPILE_SECONDS can allow more")
                               : concat("a macro, an initializer or a table takes more than ", kMaxRequestBytes,
                                        " bytes of the compiler's memory in one piece"));
}

size_t compilerStackBytes() { return currentJob->stackBytes; }

void beforeAllocating(size_t bytes, void* outgrown) {
  const bool isHuge = bytes > kMaxRequestBytes;
  if (!isHuge && overdueJobs.load(std::memory_order_relaxed) == 0) return;
  if (!currentJob || currentJob->locksHeld != 0 || (!isHuge && !currentJob->overdue)) return;
  std::free(outgrown);
  currentJob->tooCostly = true;
  abandon();
}

void countLocksHeld(int change) {
  if (currentJob) currentJob->locksHeld += change;
}

}  // namespace weft::cpu
