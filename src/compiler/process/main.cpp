// weft-compiler: serves the requests of the process that started it, one at a time, and ends when that process does.
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>

#include "abi/channel.hpp"
#include "compiler/compiler.hpp"
#include "compiler/process/supervision.hpp"
#include "support/archive.hpp"
#include "support/build_id.hpp"
#include "support/own_stack.hpp"

namespace weft::compiler {
namespace {

// A warm process compiles faster than a new one, but holds memory. It ends when idle, or once it has grown large.
constexpr int kIdleMilliseconds = 10'000;
constexpr ptrdiff_t kMaxKeptBytes = 128 << 20;

// Linux before 5.9 has no call for this. Under a container's limit of a billion files, trying each would take minutes.
void closeInheritedFiles() {
  constexpr long kCloseRange = 436;
  if (syscall(kCloseRange, kChannelDescriptor + 1, ~0U, 0) == 0) return;
  std::vector<int> descriptors;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    descriptors.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : descriptors)
    if (descriptor > kChannelDescriptor) close(descriptor);
}

// Gives up all that this process has inherited and the application might miss.
void detach() {
  setsid();
  closeInheritedFiles();
  if (chdir("/") != 0) _exit(EXIT_FAILURE);
  // What LLVM prints on its way down goes into the report of the crash.
  const int output = memfd_create("output", 0);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (output < 0 || dup2(output, standard) < 0) close(standard);
}

// Returning memory to the system after each request would cost the next one its page faults.
void keepFreedMemory() {
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
}

// `ulimit -t` counts all requests together.
bool hasUsedMuchOfItsTime() {
  rlimit seconds{};
  getrlimit(RLIMIT_CPU, &seconds);
  return 4.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC > static_cast<double>(seconds.rlim_cur);
}

DiskFile askForFile(const std::string& path) {
  reply(MessageKind::ReadFile, path);
  const std::optional<Message> answer = awaitMessage(-1);
  DiskFile file;
  if (!answer || !unarchive(answer->body, file)) _exit(EXIT_SUCCESS);
  return file;
}

template <class Request, class Compile>
void serve(std::string body, Compile compile) {
  CompilerLimits limits;
  Request request;
  if (!unarchive(std::exchange(body, {}), limits, request)) failRequest(CompilerFailure::Internal, "a bad request");
  const Supervision supervision(limits);
  try {
    reply(MessageKind::Result, archive(compile(request)));
  } catch (const CompilerFailure& failure) {
    failRequest(failure.kind, failure.reason);
  }
}

void serveRequests() {
  const auto* heapStart = static_cast<const char*>(sbrk(0));
  while (std::optional<Message> message = awaitMessage(kIdleMilliseconds)) {
    reply(MessageKind::Accepted, archive(getpid(), getppid()));
    if (message->kind == MessageKind::Program)
      serve<ProgramRequest>(std::move(message->body),
                            [](const auto& request) { return compileProgram(request, askForFile); });
    else
      serve<VariantRequest>(std::move(message->body), compileVariant);
    if (static_cast<const char*>(sbrk(0)) - heapStart > kMaxKeptBytes || hasUsedMuchOfItsTime()) break;
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace weft::compiler

int main(int count, char** arguments) {
  using namespace weft;
  using namespace weft::compiler;
  if (count != 2 || fcntl(kChannelDescriptor, F_GETFD) < 0) {
    std::fputs("weft-compiler is started by libweft.so. To compile a file, use `weft compile`.\n", stderr);
    return 2;
  }
  detach();
  keepFreedMemory();
  const std::span<std::byte> stack = superviseProcess();
  if (arguments[1] != executableBuildId())
    failRequest(CompilerFailure::Unavailable,
                "weft-compiler belongs to another build of Weft than the library; if Weft was upgraded, start the "
                "application again");
  callOnStack(stack, serveRequests);
}
