// The one reader of the WEFT_* environment variables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abi/check_kinds.hpp"
#include "abi/tuning.hpp"
#include "abi/versions.hpp"
#include "core/cards.hpp"

namespace weft {

struct CaptureSettings {
  std::string file;     // WEFT_CAPTURE; empty when nothing is captured
  std::string kernel;   // WEFT_CAPTURE_KERNEL; empty for any
  unsigned launch = 1;  // WEFT_CAPTURE_LAUNCH: which of that kernel's launches, from 1
  std::string folder;   // WEFT_CAPTURE_ALL: where every launch of that kernel goes
};

struct SupervisionSettings {
  std::string statusFile;  // WEFT_SUPERVISOR: what the `weft` command shares with the applications that it runs
  double timeout = 0;      // WEFT_TIMEOUT, in seconds; 0 for none

  bool isOn() const { return !statusFile.empty() || timeout != 0; }
};

struct CheckSettings {
  check::FaultSet kinds;             // WEFT_CHECK; empty when the checker is off
  std::vector<std::string> kernels;  // WEFT_CHECK_KERNELS, as patterns; empty for all
  std::string reportFile;            // WEFT_REPORT
  std::string suppressionsFile;      // WEFT_SUPPRESS
  bool allowsColor = true;           // NO_COLOR is not set
  std::string coverageFile;          // WEFT_CHECK_COVERAGE
};

struct Settings {
  Version version = Version::k31;  // WEFT_OPENCL
  unsigned threads = 1;            // WEFT_THREADS, or the CPUs that the affinity mask and the cgroup quota allow
  Tuning tuning = Tuning::ByCost;  // WEFT_TUNING
  unsigned width = 0;              // WEFT_WIDTH, a power of two; 0 leaves it to the CPU
  std::string cpu;                 // WEFT_CPU, as given; empty for the host's
  std::string cacheDirectory;      // WEFT_CACHE, or `weft` under XDG_CACHE_HOME; empty when there is no cache
  bool logErrors = false;          // WEFT_LOG=errors
  bool logBuild = false;           // WEFT_LOG=build
  bool logIr = false;              // WEFT_LOG=ir
  bool logAsm = false;             // WEFT_LOG=asm
  const Card* card = nullptr;      // WEFT_IMITATE
  uint64_t seed = 1;               // WEFT_SEED
  bool verify = false;             // WEFT_VERIFY=1: verify the IR after each pass
  unsigned compileSeconds = 30;    // WEFT_COMPILE_SECONDS: the CPU time for optimising one variant
  std::string profileFile;         // WEFT_PROFILE; empty when nothing is traced
  std::string debugDirectory;      // WEFT_DEBUG; empty unless kernels are compiled for a debugger
  std::string coverageFolder;      // WEFT_COVERAGE; empty when nothing is counted
  std::string sourceRoot;          // WEFT_SOURCE_ROOT; empty for the working directory
  bool writesPerfMap = false;      // WEFT_PERF_MAP, or `perf` has started the process
  SupervisionSettings supervision;
  CaptureSettings capture;
  CheckSettings check;
  DeviceLimits limits;
};

// Read on first use, and never destroyed.
const Settings& settings();

// WEFT_DEVICE_TYPE=gpu, or there is a card. A loader asks for devices as soon as it is loaded, before a test can choose
// their type, so this follows the environment until it is settled.
bool answersAsGpu();
void settleDeviceType();

// Reads the environment afresh, and prints nothing. Empty if the variable's value is good, else what it may be.
std::string goodValuesIfBad(std::string_view variable);

// Prints the one line that a bad value gets. For values that only a device can judge, such as WEFT_CPU's.
void reportBadSetting(std::string_view variable, std::string_view value, std::string_view goodValues,
                      std::string_view fallback);

}  // namespace weft
