// The one reader of the WEFT_* environment variables.
#pragma once

#include <string>
#include <string_view>

namespace weft {

struct Settings {
  unsigned threads = 1;        // WEFT_THREADS, or the CPUs that the affinity mask and the cgroup quota allow
  unsigned width = 0;          // WEFT_WIDTH, a power of two; 0 leaves it to the CPU
  std::string cpu;             // WEFT_CPU, as given; empty for the host's
  std::string cacheDirectory;  // WEFT_CACHE, or `weft` under XDG_CACHE_HOME; empty when there is no cache
  bool logErrors = false;      // WEFT_LOG=errors
  bool logBuild = false;       // WEFT_LOG=build
  bool logIr = false;          // WEFT_LOG=ir
  bool logAsm = false;         // WEFT_LOG=asm
  bool answerAsGpu = false;    // WEFT_DEVICE_TYPE=gpu
  bool verify = false;         // WEFT_VERIFY=1: verify the IR after each pass
};

// Read on first use, and never destroyed.
const Settings& settings();

// Prints the one line that a bad value gets. For values that only a device can judge, such as WEFT_CPU's.
void reportBadSetting(std::string_view variable, std::string_view value, std::string_view goodValues,
                      std::string_view fallback);

}  // namespace weft
