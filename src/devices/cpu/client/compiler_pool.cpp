#include "devices/cpu/client/compiler_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>

#include "abi/program_limits.hpp"
#include "support/host_resources.hpp"
#include "support/text.hpp"

namespace weft::cpu {
namespace {

constexpr uint64_t kLeastShareBytes = 512 << 20;
constexpr unsigned kRequestsPerCpu = 2;

// A request first gets a share of the memory that leaves room for others. Only if that is too little does it get more.
struct MemoryBudget {
  uint64_t total = std::max(allowedMemoryBytes() / 2, kLeastShareBytes);
  uint64_t most = std::min(total, kMaxCompilerBytes);
  uint64_t share = std::clamp(total / allowedCpus() / kRequestsPerCpu, kLeastShareBytes, most);
};

using Processes = std::list<CompilerProcess>;

struct Pool {
  std::mutex mutex;
  std::condition_variable memoryFreed;
  Processes idle;  // the one used last comes first
  Processes busy;
  uint64_t promisedBytes = 0;
};

Pool& pool() {
  static Pool instance;
  return instance;
}

// A process is started under the lock, so a forked child finds every socket in one of the lists.
[[gnu::constructor]] void startAfreshInForkedChildren() {
  pthread_atfork([] { pool().mutex.lock(); }, [] { pool().mutex.unlock(); },
                 [] {
                   std::ranges::for_each(pool().idle, &CompilerProcess::disown);
                   std::ranges::for_each(pool().busy, &CompilerProcess::disown);
                   std::construct_at(&pool());
                 });
}

// A process and its memory, for one request.
class Lease {
 public:
  Lease(const MemoryBudget& budget, uint64_t bytes) : bytes_(bytes) {
    Pool& all = pool();
    std::unique_lock lock(all.mutex);
    all.memoryFreed.wait(lock, [&] { return all.promisedBytes + bytes <= budget.total; });
    all.idle.remove_if([](const CompilerProcess& process) { return !process.mayBeKept(); });
    isNew_ = all.idle.empty();
    if (isNew_) all.idle.emplace_front();
    process_ = all.idle.begin();
    all.busy.splice(all.busy.end(), all.idle, process_);
    all.promisedBytes += bytes;
  }
  Lease(const Lease&) = delete;

  ~Lease() {
    Pool& all = pool();
    const std::lock_guard lock(all.mutex);
    if (hasAnswered_ && process_->mayBeKept())
      all.idle.splice(all.idle.begin(), all.busy, process_);
    else
      all.busy.erase(process_);
    all.promisedBytes -= bytes_;
    all.memoryFreed.notify_all();
  }

  // Nothing if an idle process turned out to have ended.
  std::optional<Answer> ask(MessageKind kind, std::string_view request, uint32_t cpuSeconds, const ReadFile& readFile) {
    std::optional<Answer> answer = process_->ask(kind, request, {cpuSeconds, bytes_}, readFile);
    hasAnswered_ = answer && std::holds_alternative<std::string>(*answer);
    if (answer || !isNew_) return answer;
    return CompilerFailure{
        CompilerFailure::Crash,
        concat("the compiler, ", compilerPath(), ", ended as it started; it ",
               "was killed, lacks a library that `ldd` will name, or a limit such as ulimit -v leaves it no room")};
  }

 private:
  uint64_t bytes_;
  Processes::iterator process_;
  bool isNew_ = false;
  bool hasAnswered_ = false;
};

}  // namespace

Answer askCompiler(MessageKind kind, std::string_view request, uint32_t cpuSeconds, const ReadFile& readFile) try {
  static const MemoryBudget budget;
  for (uint64_t bytes = budget.share;;) {
    std::optional<Answer> answer = Lease(budget, bytes).ask(kind, request, cpuSeconds, readFile);
    if (!answer) continue;
    const auto* failure = std::get_if<CompilerFailure>(&*answer);
    if (!failure || failure->kind != CompilerFailure::Memory || bytes == budget.most) return std::move(*answer);
    bytes = budget.most;
  }
} catch (const CompilerFailure& failure) {
  return failure;
}

}  // namespace weft::cpu
