#include "devices/cpu/cpu_traits.hpp"

#include <cpuid.h>
#include <unistd.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <cstdio>

#include "core/host_resources.hpp"
#include "core/sync.hpp"
#include "devices/cpu/common/host_target.hpp"

namespace weft::cpu {
namespace {

constexpr cl_uint kAmdPciId = 0x1022;
constexpr cl_uint kIntelPciId = 0x8086;
constexpr cl_ulong kLeastMaxAllocation = 128 << 20;  // OpenCL's

std::string brandName() {
  constexpr unsigned kFirstLeaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* part = &words[4 * leaf];
    __get_cpuid(kFirstLeaf + leaf, part, part + 1, part + 2, part + 3);
  }
  const std::string padded = reinterpret_cast<const char*>(words.data());
  const size_t first = padded.find_first_not_of(' ');
  return first == std::string::npos ? "x86-64 CPU" : padded.substr(first, padded.find_last_not_of(' ') + 1 - first);
}

// The first number that `format` finds on a line of the file, or 0.
unsigned scanFile(const char* path, const char* format) {
  std::FILE* file = std::fopen(path, "re");
  if (!file) return 0;
  unsigned number = 0;
  std::array<char, 256> line;
  while (std::fgets(line.data(), line.size(), file) && std::sscanf(line.data(), format, &number) != 1) continue;
  std::fclose(file);
  return number;
}

// Virtual machines have no cpufreq.
cl_uint clockMegahertz() {
  const unsigned kilohertz = scanFile("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "%u");
  return kilohertz != 0 ? kilohertz / 1000 : scanFile("/proc/cpuinfo", "cpu MHz : %u");
}

cl_ulong lastCacheBytes() {
  for (const char* level : {"3", "2"}) {
    const std::string path = concat("/sys/devices/system/cpu/cpu0/cache/index", level, "/size");
    if (const cl_ulong kibibytes = scanFile(path.c_str(), "%uK")) return kibibytes << 10;
  }
  return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L);
}

}  // namespace

DeviceTraits findCpuTraits() {
  const HostTarget& target = hostTarget();
  DeviceTraits traits;
  traits.name = concat(brandName(), " (", target.cpu, ')');
  traits.vendorId = __builtin_cpu_is("amd") ? kAmdPciId : kIntelPciId;
  traits.clockMegahertz = clockMegahertz();
  traits.vectorBytes = target.defaultWidth * sizeof(float);
  traits.hasFma = target.hasFma;
  traits.hasImages = true;
  traits.cacheLineBytes = kCacheLineBytes;
  traits.cacheBytes = lastCacheBytes();
  traits.memoryBytes = allowedMemoryBytes();
  traits.maxAllocationBytes = std::max(traits.memoryBytes / 2, std::min(traits.memoryBytes, kLeastMaxAllocation));
  std::ranges::copy(boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(brandName()), traits.uuid.begin());
  return traits;
}

}  // namespace weft::cpu
