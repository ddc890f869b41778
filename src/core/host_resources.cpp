#include "core/host_resources.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace weft {
namespace {

constexpr size_t kMaxCpus = 8192;

// Empty if the file cannot be read.
std::string readSmallFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) return {};
  std::array<char, 4096> text;
  const size_t length = std::fread(text.data(), 1, text.size(), file);
  std::fclose(file);
  return {text.data(), length};
}

// 0 for "max" and "-1", which both mean that there is no limit, and for an empty text.
uint64_t limitIn(const std::string& text) { return std::max(std::strtoll(text.c_str(), nullptr, 10), 0LL); }

// The process's cgroup and those above it, as any of them may set a limit. Version 1 has a tree for each controller.
std::vector<std::string> cgroupFolders(std::string_view controller) {
  const std::string groups = '\n' + readSmallFile("/proc/self/cgroup");
  size_t line = std::min(groups.find(concat(controller, ':')), groups.find(concat(controller, ',')));
  const std::string root = line == std::string::npos ? "/sys/fs/cgroup" : concat("/sys/fs/cgroup/", controller);
  if (line == std::string::npos) line = groups.find("\n0::");

  std::vector<std::string> folders{root};
  const size_t start = groups.find('/', line);
  if (start == std::string::npos) return folders;
  for (std::string path = groups.substr(start, groups.find('\n', start) - start); path.size() > 1;
       path.resize(path.rfind('/')))
    folders.push_back(root + path);
  return folders;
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
  for (const std::string& folder : cgroupFolders("cpu"))
    if (const uint64_t quota = cpuQuota(folder)) cpus = std::min(cpus, quota);
  return cpus;
}

uint64_t allowedMemoryBytes() {
  uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const std::string& folder : cgroupFolders("memory"))
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"})
      if (const uint64_t limit = limitIn(readSmallFile(folder + file))) bytes = std::min(bytes, limit);
  return bytes;
}

}  // namespace weft
