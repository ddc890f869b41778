#include "guest/child.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace weft::test {
namespace {

constexpr rlim_t kMaxAddressSpace = rlim_t{8} << 30;

void runCatching(const Body& body) {
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

void capChild() {
  const rlimit memory{kMaxAddressSpace, kMaxAddressSpace};
  const rlimit noCoreFile{0, 0};
  if (!kIsSanitized) setrlimit(RLIMIT_AS, &memory);
  setrlimit(RLIMIT_CORE, &noCoreFile);
  alarm(isFullSize() ? 1800 : 120);
}

int failuresSoFar() { return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count(); }

}  // namespace

pid_t startChild(const Body& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  capChild();
  static int generation = 0;
  ++generation;
  const int inherited = failuresSoFar();
  runCatching(body);
  // Weft abandons what a forked child inherits, which the leak check at exit would report.
  if (kIsSanitized && generation > 1) _exit(failuresSoFar() == inherited ? 0 : 1);
  std::exit(failuresSoFar() == inherited ? 0 : 1);
}

int awaitChild(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void inChild(const Body& body, const std::string& standardError) {
  const TemporaryFolder folder;
  const pid_t child = startChild([&] {
    ASSERT_NE(std::freopen((folder.path / "errors").c_str(), "w", stderr), nullptr);
    body();
  });
  const int status = awaitChild(child);
  EXPECT_EQ(status, 0) << (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
  EXPECT_EQ(readFile(folder.path / "errors"), standardError);
}

void onThread(size_t stackBytes, const Body& body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, stackBytes), 0);
  const auto enter = [](void* given) -> void* {
    runCatching(*static_cast<const Body*>(given));
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, enter, const_cast<Body*>(&body)), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

std::string outputOf(const std::string& command) {
  const TemporaryFolder folder;
  const std::string line = command + " >'" + (folder.path / "output").string() + "' 2>&1";
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
  std::string output = readFile(folder.path / "output");
  EXPECT_EQ(status, 0) << command << '\n' << output;
  return output;
}

bool isFullSize() { return std::getenv("WEFT_TEST_FULL") != nullptr; }

std::string readFile(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

size_t statusField(const std::string& name) {
  const std::string status = readFile("/proc/self/status");
  return std::stoul(status.substr(status.find(name + ':') + name.size() + 1));
}

std::string repeat(const std::string& text, size_t times) {
  const bool counts = text.find_first_of("@`") != std::string::npos;
  std::string result;
  for (size_t count = 0; count < times; ++count) {
    if (!counts) {
      result += text;
      continue;
    }
    for (const char c : text) {
      if (c == '@' || c == '`')
        result += std::to_string(count + (c == '`'));
      else
        result += c;
    }
  }
  return result;
}

// The time zone is all that a compiler inherits.
void markCompilers() { setenv("TZ", ("<T" + std::to_string(getpid()) + ">0").c_str(), 1); }

std::vector<pid_t> ownCompilers() {
  std::vector<pid_t> found;
  for (const std::filesystem::path& process : std::filesystem::directory_iterator("/proc"))
    if (readFile(process / "comm") == "weft-compiler\n" &&
        readFile(process / "environ").find(std::getenv("TZ")) != std::string::npos)
      found.push_back(std::stoi(process.filename()));
  return found;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = testing::TempDir() + "weft-guest-XXXXXX";
  path = mkdtemp(name.data());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Application::Built Application::tryBuild(const std::string& source, const std::string& options) const {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(clCreateProgramWithSource(context(), 1, &text, nullptr, &status));
  if (program) status = clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  return {std::move(program), status};
}

std::string Application::refusal(const std::string& source) const {
  const Built built = tryBuild(source);
  EXPECT_EQ(built.status, CL_BUILD_PROGRAM_FAILURE) << source.substr(0, 200);
  return buildLog(built.program.get(), device());
}

cl_int Application::tryLaunch(const Owned<cl_kernel>& kernel, const Owned<cl_mem>& memory) const {
  cl_mem handle = memory.get();
  cl_int status = clSetKernelArg(kernel.get(), 0, sizeof handle, &handle);
  if (status == CL_SUCCESS) status = clEnqueueTask(queue(), kernel.get(), 0, nullptr, nullptr);
  return status == CL_SUCCESS ? clFinish(queue()) : status;
}

bool Application::works() const {
  std::vector<int> data(64, 6);
  run(kAddOne, {{data.size()}}, data);
  return data == std::vector<int>(64, 7);
}

}  // namespace weft::test
