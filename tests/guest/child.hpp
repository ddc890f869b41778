// The test program itself never loads Weft. Each test does that in a child, which has caps on memory and time.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>

#include "support/session.hpp"

namespace weft::test {

using testing::HasSubstr;
using Body = std::function<void()>;

// A sanitizer reserves terabytes, and replaces the heap.
inline constexpr bool kIsSanitized = __has_feature(address_sanitizer) + __has_feature(thread_sanitizer) != 0;
inline constexpr size_t kMebibyte = 1 << 20;
inline constexpr const char* kAddOne = "kernel void k(global int* p) { p[get_global_id(0)] += 1; }";

// The child exits with 0 if `body` meets its expectations.
pid_t startChild(const Body& body);
int awaitChild(pid_t child);
// Expects that, and just this on the child's standard error.
void inChild(const Body& body, const std::string& standardError = "");
void onThread(size_t stackBytes, const Body& body);
// What a shell command prints on both streams. It must succeed.
std::string outputOf(const std::string& command);

// WEFT_TEST_FULL=1 asks for the sizes that docs/reliability.md reports.
bool isFullSize();

std::string readFile(const std::filesystem::path& path);
// A number from /proc/self/status, such as "VmRSS" in KiB.
size_t statusField(const std::string& name);

// `text` that many times, with each @ replaced by the count so far and each ` by one more.
std::string repeat(const std::string& text, size_t times);

// The running weft-compiler processes that this process, or one that it forked, has started. Call markCompilers first.
void markCompilers();
std::vector<pid_t> ownCompilers();

struct TemporaryFolder {
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path path;
};

class Application : public Session {
 public:
  struct Built {
    Owned<cl_program> program;
    cl_int status;
  };

  Built tryBuild(const std::string& source, const std::string& options = "-w") const;
  // The log of a build that must fail.
  std::string refusal(const std::string& source) const;
  // The first error of launching one work-item on `memory`, and waiting.
  cl_int tryLaunch(const Owned<cl_kernel>& kernel, const Owned<cl_mem>& memory) const;
  // Builds and runs kAddOne.
  bool works() const;
};

}  // namespace weft::test
