// Long runs and many processes.
#include <malloc.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <sstream>

#include "guest/child.hpp"

namespace {

// While above 0, this counts the cache entries that the process writes. It dies halfway through the last.
int entriesUntilKilled = 0;

}  // namespace

// Takes the place of the C library's, for Weft too.
extern "C" [[gnu::visibility("default")]] ssize_t write(int descriptor, const void* bytes, size_t count) {
  const bool counts = count > 512 && entriesUntilKilled > 0;
  entriesUntilKilled -= counts;
  const bool dies = counts && entriesUntilKilled == 0;
  const ssize_t written = syscall(SYS_write, descriptor, bytes, dies ? count / 2 : count);
  if (dies) raise(SIGKILL);
  return written;
}

namespace weft::test {
namespace {

namespace fs = std::filesystem;

long filesIn(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

struct Usage {
  static Usage now() {
#if __GLIBC_PREREQ(2, 33)
    const auto heap = mallinfo2();
#else
    const auto heap = mallinfo();
#endif
    return {static_cast<long>(heap.uordblks + heap.hblkhd) >> 10, static_cast<long>(statusField("RssAnon")),
            std::ranges::count(readFile("/proc/self/maps"), '\n'), filesIn("/proc/self/task"),
            filesIn("/proc/self/fd")};
  }

  void print(const char* when) const {
    std::printf("%s: heap %ld KiB, resident %ld KiB, %ld mappings, %ld threads, %ld descriptors\n", when, heap,
                resident, mappings, threads, descriptors);
  }

  long heap, resident, mappings, threads, descriptors;
};

// The first tenth of the rounds warms up. The second worker, with its stack and heap, may start at any time.
void expectFlatUsage(int rounds, const std::function<void(int)>& runRound) {
  for (int round = 0; round < rounds / 10; ++round) runRound(round);
  const Usage early = Usage::now();
  for (int round = rounds / 10; round < rounds; ++round) runRound(round);
  const Usage late = Usage::now();
  early.print("after a tenth");
  late.print("at the end");
  EXPECT_LE(late.heap, early.heap + 256);
  EXPECT_LE(late.resident, early.resident + 4096);
  EXPECT_LE(late.mappings, early.mappings + 8);
  EXPECT_LE(late.threads, early.threads + 2);
  EXPECT_EQ(late.descriptors, early.descriptors);
}

TEST(Load, LaunchesUseNoMoreAsTheyGoOn) {
  inChild([] {
    setenv("WEFT_THREADS", "2", 1);
    constexpr int kBatch = 100;
    const int batches = isFullSize() ? 10'000 : 1000;
    const Application application;
    const auto kernel = Session::kernel(application.build(kAddOne));
    const size_t items = 256;
    const std::vector<int> zeros(items);
    expectFlatUsage(batches, [&](int) {
      const Owned<cl_mem> memory = application.buffer(zeros.data(), items * sizeof(int));
      cl_mem handle = memory.get();
      for (int launch = 0; launch < kBatch; ++launch) {
        cl_event event = nullptr;
        check(clSetKernelArg(kernel.get(), 0, sizeof handle, &handle));
        check(clEnqueueNDRangeKernel(application.queue(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr,
                                     launch % 2 == 0 ? &event : nullptr));
        const Owned<cl_event> owner(event);
        if (launch == 0) check(clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
      }
      int last = 0;
      check(clEnqueueReadBuffer(application.queue(), handle, CL_TRUE, (items - 1) * sizeof last, sizeof last, &last, 0,
                                nullptr, nullptr));
      ASSERT_EQ(last, kBatch);
    });
  });
}

void expectOwnResult(const Application& application, int number) {
  std::vector<int> out(16);
  application.run(
      "kernel void k(global int* p) { p[get_global_id(0)] = max(*p / 8192, " + std::to_string(number) + "); }", {{1}},
      out);
  EXPECT_EQ(out[0], number);
}

TEST(Load, BuildsUseNoMoreAsTheyGoOn) {
  inChild([] {
    const TemporaryFolder cache;
    setenv("WEFT_CACHE", cache.path.c_str(), 1);
    setenv("WEFT_THREADS", "2", 1);
    expectFlatUsage(isFullSize() ? 5000 : 150, [](int round) {
      const Application application;
      expectOwnResult(application, round);
      if (round % 5 == 0) expectOwnResult(application, round / 2);
      if (round % 5 == 1) application.refusal("kernel void k() { nothing; }");
      if (round % 5 == 2) application.refusal("void f(); kernel void k() { f(); }");
    });
  });
}

TEST(Load, ProcessesShareACacheWhileSomeAreKilledInMidWrite) {
  constexpr int kProcesses = 16;
  constexpr int kKernels = 4;
  const int rounds = isFullSize() ? 25 : 1;
  const TemporaryFolder cache;
  const auto useKernels = [&](int first, int count, int start) {
    setenv("WEFT_CACHE", cache.path.c_str(), 1);
    const Application application;
    for (int step = 0; step < count; ++step) expectOwnResult(application, first + (start + step) % count);
  };

  int killed = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<pid_t> children(kProcesses);
    for (int index = 0; index < kProcesses; ++index) {
      children[index] = startChild([&] {
        entriesUntilKilled = index % 2 == 0 ? 1 + index / 2 % 3 : 0;
        useKernels(round * kKernels, kKernels, index / 2);
      });
    }
    for (int index = 0; index < kProcesses; ++index) {
      const int status = awaitChild(children[index]);
      killed += status == SIGKILL;
      EXPECT_TRUE(status == 0 || (status == SIGKILL && index % 2 == 0)) << status;
    }
  }
  std::printf("%d of %d processes were killed\n", killed, rounds * kProcesses);

  const fs::path drafts = cache.path / "weft-drafts";
  EXPECT_GT(filesIn(drafts), 0);
  for (const fs::path& draft : fs::directory_iterator(drafts))
    fs::last_write_time(draft, fs::last_write_time(draft) - std::chrono::minutes(2));
  const int kernels = rounds * kKernels + 1;
  inChild([&] { useKernels(0, kernels, 0); });
  EXPECT_EQ(filesIn(drafts), 0);
  EXPECT_EQ(filesIn(cache.path), 2 * kernels + 2);  // a program and a variant for each, the drafts and the tally
}

TEST(Load, EachBoundRankKeepsToItsOwnCore) {
  if (outputOf("(command -v mpirun || true)").empty()) GTEST_SKIP() << "Open MPI is not installed";
  std::set<std::string> cores;
  std::istringstream topology(outputOf("lscpu --parse=socket,core"));
  for (std::string line; std::getline(topology, line);)
    if (!line.starts_with('#')) cores.insert(line);
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  if (cores.size() < 2 || CPU_COUNT(&allowed) < sysconf(_SC_NPROCESSORS_ONLN)) GTEST_SKIP() << "two cores are needed";

  std::istringstream lines(
      outputOf("env -u WEFT_THREADS timeout 120 mpirun --allow-run-as-root --host localhost:2 -n 2 "
               "--bind-to core '" BYSTANDER "' run cpus"));
  std::set<int> taken;
  int ranks = 0;
  int right = 0;
  for (std::string line; std::getline(lines, line);) {
    right += line == "Weft is right";
    std::istringstream words(line);
    std::string word;
    int units = 0;
    if (!line.starts_with("units") || !(words >> word >> units >> word)) continue;
    ++ranks;
    for (int cpu = 0; words >> cpu; --units) EXPECT_TRUE(taken.insert(cpu).second) << lines.str();
    EXPECT_EQ(units, 0) << line;
  }
  EXPECT_EQ(ranks, 2) << lines.str();
  EXPECT_EQ(right, 2) << lines.str();
}

}  // namespace
}  // namespace weft::test
