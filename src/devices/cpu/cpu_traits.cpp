#include "devices/cpu/cpu_traits.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <cstdio>

#include "devices/cpu/client/requests.hpp"
#include "support/host_resources.hpp"
#include "support/sync.hpp"

namespace weft::cpu {
namespace {

constexpr cl_ulong kLeastMaxAllocation = 128 << 20;  // OpenCL's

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
  if (kilohertz != 0) return kilohertz / 1000;
  const unsigned nominal = scanFile("/sys/devices/system/cpu/cpu0/acpi_cppc/nominal_freq", "%u");
  return nominal != 0 ? nominal : scanFile("/proc/cpuinfo", "cpu MHz : %u");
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
  const CpuTarget& target = targetCpu();
  DeviceTraits traits;
  traits.name = concat(hostBrandName(), " (", target.name, ')');
  traits.vendorId = hostVendorId();
  traits.clockMegahertz = clockMegahertz();
  traits.vectorBytes = target.vectorWidth * sizeof(float);
  traits.hasFma = target.hasFma;
  traits.hasImages = true;
  traits.cacheLineBytes = kCacheLineBytes;
  traits.cacheBytes = lastCacheBytes();
  traits.memoryBytes = allowedMemoryBytes();
  traits.maxAllocationBytes = std::max(traits.memoryBytes / 2, std::min(traits.memoryBytes, kLeastMaxAllocation));
  std::ranges::copy(boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(hostBrandName()), traits.uuid.begin());
  return traits;
}

}  // namespace weft::cpu
