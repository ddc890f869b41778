#include "support/host_resources.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "support/cgroup.hpp"

namespace weft {
namespace {

constexpr size_t kMaxCpus = 8192;

// Empty if the file cannot be read.
std::string readSmallFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) return {};
  std::string text;
  std::array<char, 4096> block;
  while (!std::feof(file) && !std::ferror(file))
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
  std::fclose(file);
  return text;
}

// 0 for "max" and "-1", which both mean that there is no limit, and for an empty text.
uint64_t limitIn(const std::string& text) { return std::max(std::strtoll(text.c_str(), nullptr, 10), 0LL); }

std::vector<std::string> ownCgroupFolders(std::string_view controller) {
  return cgroupFolders(controller, readSmallFile("/proc/self/cgroup"), readSmallFile("/proc/self/mountinfo"));
}

// Version 1 also tells the least limit of the groups above, which a container cannot see.
uint64_t inheritedMemoryLimit(const std::string& folder) {
  constexpr std::string_view kField = "hierarchical_memory_limit ";
  const std::string statistics = readSmallFile(folder + "/memory.stat");
  const size_t field = statistics.find(kField);
  return field == std::string::npos ? 0 : limitIn(statistics.substr(field + kField.size()));
}

// Rounded up, or 0 if the folder sets none.
uint64_t cpuQuota(const std::string& folder) {
  const std::string both = readSmallFile(folder + "/cpu.max");
  const uint64_t quota = limitIn(both.empty() ? readSmallFile(folder + "/cpu.cfs_quota_us") : both);
  if (quota == 0) return 0;
  const uint64_t period =
      limitIn(both.empty() ? readSmallFile(folder + "/cpu.cfs_period_us") : both.substr(both.find(' ') + 1));
  return period == 0 ? 0 : (quota + period - 1) / period;
}

using CpuMask = std::array<cpu_set_t, kMaxCpus / CPU_SETSIZE>;

// Empty if the system does not tell.
const CpuMask& firstMask() {
  static const CpuMask mask = [] {
    CpuMask own{};
    sched_getaffinity(0, sizeof own, own.data());
    return own;
  }();
  return mask;
}

}  // namespace

void spreadOverAllowedCpus(pthread_t thread) { pthread_setaffinity_np(thread, sizeof(CpuMask), firstMask().data()); }

unsigned allowedCpus() {
  uint64_t cpus = std::max(CPU_COUNT_S(sizeof(CpuMask), firstMask().data()), 1);
  for (const std::string& folder : ownCgroupFolders("cpu"))
    if (const uint64_t quota = cpuQuota(folder)) cpus = std::min(cpus, quota);
  return cpus;
}

uint64_t allowedMemoryBytes() {
  uint64_t bytes = sysconf(_SC_PHYS_PAGES) * pageBytes();
  for (const std::string& folder : ownCgroupFolders("memory"))
    for (const uint64_t limit :
         {limitIn(readSmallFile(folder + "/memory.max")), limitIn(readSmallFile(folder + "/memory.limit_in_bytes")),
          inheritedMemoryLimit(folder)})
      if (limit != 0) bytes = std::min(bytes, limit);
  return bytes;
}

}  // namespace weft
