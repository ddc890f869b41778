#include "devices/cpu/compiler_thread.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <new>
#include <optional>
#include <string>

namespace weft::cpu {
namespace {

struct Job {
  llvm::function_ref<llvm::Error()> work;
  std::optional<std::string> failure;
  bool outOfMemory = false;
  std::jmp_buf escape;
};

thread_local Job* currentJob = nullptr;

// LLVM is built without exceptions, so unwinding through it would leave half-destroyed objects. These jump over it.
void abandonForFatalError(void*, const char* reason, bool) {
  if (!currentJob) return;
  currentJob->failure = std::string("internal compiler error: ") + reason;
  std::longjmp(currentJob->escape, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
}

[[noreturn]] void abandonForMemory() {
  if (!currentJob) throw std::bad_alloc();
  currentJob->outOfMemory = true;
  std::longjmp(currentJob->escape, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
}

// The library has its own hidden copies of LLVM and libstdc++, so the host's handlers are not these.
void installHandlers() {
  llvm::install_fatal_error_handler(abandonForFatalError);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { abandonForMemory(); });
  std::set_new_handler(abandonForMemory);
}

void* runJob(void* argument) {
  currentJob = static_cast<Job*>(argument);
  std::fesetenv(FE_DFL_ENV);                            // LLVM folds some constants with the host's arithmetic
  if (setjmp(currentJob->escape) != 0) return nullptr;  // NOLINT(modernize-avoid-setjmp-longjmp)
  try {
    if (llvm::Error error = currentJob->work()) currentJob->failure = llvm::toString(std::move(error));
  } catch (const std::exception& exception) {
    currentJob->failure = exception.what();
  }
  return nullptr;
}

bool startThread(pthread_t& thread, Job& job) {
  sigset_t allSignals;
  sigfillset(&allSignals);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kCompilerStackBytes);
  pthread_attr_setsigmask_np(&attributes, &allSignals);
  const int error = pthread_create(&thread, &attributes, runJob, &job);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

}  // namespace

llvm::Error runOnCompilerThread(llvm::function_ref<llvm::Error()> work) {
  static std::once_flag installed;
  std::call_once(installed, installHandlers);

  Job job{work};
  pthread_t thread;
  if (!startThread(thread, job)) throw std::bad_alloc();
  // The job lives in this frame, so a cancellation must wait.
  int cancelState = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState);
  pthread_join(thread, nullptr);
  pthread_setcancelstate(cancelState, nullptr);
  if (job.outOfMemory) throw std::bad_alloc();
  return job.failure ? llvm::createStringError(*job.failure) : llvm::Error::success();
}

}  // namespace weft::cpu
