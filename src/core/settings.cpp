#include "core/settings.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "core/log.hpp"
#include "support/host_resources.hpp"

namespace weft {
namespace {

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMaxWidth = 16;

// While goodValuesIfBad reads the settings, this takes the complaints.
struct Probe {
  std::string_view variable;
  std::string goodValues;
};
thread_local Probe* probe = nullptr;

enum class DeviceType : uint8_t { Unsettled, Cpu, Gpu };
std::atomic<DeviceType> settledType = DeviceType::Unsettled;

// An unset variable reads as empty, and an empty one means the default.
std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

// 0 unless the whole text is a number.
unsigned numberIn(std::string_view text) {
  unsigned number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : 0;
}

unsigned readThreads() {
  const std::string_view value = variable("WEFT_THREADS");
  const unsigned cpus = std::min(allowedCpus(), kMaxThreads);  // in any case, as this fixes the workers' affinity
  if (const unsigned threads = numberIn(value); threads >= 1 && threads <= kMaxThreads) return threads;
  if (!value.empty()) reportBadSetting("WEFT_THREADS", value, concat("a number from 1 to ", kMaxThreads), concat(cpus));
  return cpus;
}

unsigned readWidth() {
  const std::string_view value = variable("WEFT_WIDTH");
  if (const unsigned width = numberIn(value); std::has_single_bit(width) && width <= kMaxWidth) return width;
  if (!value.empty()) reportBadSetting("WEFT_WIDTH", value, "1, 2, 4, 8 or 16", "the CPU's width");
  return 0;
}

Tuning readTuning() {
  const std::string_view value = variable("WEFT_TUNING");
  if (value == "never") return Tuning::Never;
  if (value == "always") return Tuning::Always;
  if (!value.empty() && value != "auto") reportBadSetting("WEFT_TUNING", value, "auto, never or always", "auto");
  return Tuning::ByCost;
}

unsigned readCompileSeconds(unsigned fallback) {
  const std::string_view value = variable("WEFT_COMPILE_SECONDS");
  if (const unsigned seconds = numberIn(value); seconds != 0 || value == "0") return seconds;
  if (!value.empty()) reportBadSetting("WEFT_COMPILE_SECONDS", value, "a whole number", concat(fallback));
  return fallback;
}

std::string readCacheDirectory() {
  if (const std::string_view value = variable("WEFT_CACHE"); !value.empty()) return value == "0" ? "" : concat(value);
  if (const std::string_view base = variable("XDG_CACHE_HOME"); base.starts_with('/')) return concat(base, "/weft");
  if (const std::string_view home = variable("HOME"); !home.empty()) return concat(home, "/.cache/weft");
  return {};
}

std::vector<std::string> splitAtCommas(std::string_view text) {
  std::vector<std::string> parts;
  for (size_t start = 0; start < text.size(); start += parts.back().size() + 1)
    parts.emplace_back(text.substr(start, text.find(',', start) - start));
  return parts;
}

void readLog(Settings& result) {
  using Topic = std::pair<std::string_view, bool Settings::*>;
  constexpr Topic kTopics[] = {{"errors", &Settings::logErrors},
                               {"build", &Settings::logBuild},
                               {"ir", &Settings::logIr},
                               {"asm", &Settings::logAsm}};
  const std::string_view value = variable("WEFT_LOG");
  Settings chosen = result;
  for (const std::string_view name : splitAtCommas(value)) {
    const Topic* topic = std::ranges::find(kTopics, name, &Topic::first);
    if (topic == std::end(kTopics))
      return reportBadSetting("WEFT_LOG", value, "any of errors, build, ir and asm, joined by commas", "no log");
    chosen.*topic->second = true;
  }
  result = chosen;
}

bool readSwitch(const char* name, std::string_view off, std::string_view on) {
  const std::string_view value = variable(name);
  if (!value.empty() && value != off && value != on) reportBadSetting(name, value, concat(off, " or ", on), off);
  return value == on;
}

Version readVersion() {
  const std::string_view value = variable("WEFT_OPENCL");
  if (value == "1.2") return Version::k12;
  if (value == "3.0") return Version::k30;
  if (!value.empty() && value != "3.1") reportBadSetting("WEFT_OPENCL", value, "1.2, 3.0 or 3.1", "3.1");
  return Version::k31;
}

// A number from 1 to `most`, perhaps followed by K or M.
size_t readAmount(const char* name, size_t most, size_t fallback) {
  const std::string_view value = variable(name);
  const unsigned shift = value.ends_with('K') ? 10 : value.ends_with('M') ? 20 : 0;
  const size_t amount = size_t{numberIn(value.substr(0, value.size() - (shift != 0)))} << shift;
  if (amount >= 1 && amount <= most) return amount;
  if (!value.empty()) reportBadSetting(name, value, concat("a number from 1 to ", most), concat(fallback));
  return fallback;
}

const Card* readCard() {
  const std::string_view value = variable("WEFT_IMITATE");
  if (const Card* card = std::ranges::find(kCards, value, &Card::name); card != std::end(kCards)) return card;
  std::string names;
  for (const Card& card : kCards) names += concat(names.empty() ? "" : " or ", card.name);
  if (!value.empty()) reportBadSetting("WEFT_IMITATE", value, names, "no card");
  return nullptr;
}

DeviceLimits readLimits(const Card* card) {
  DeviceLimits limits = card ? card->limits : DeviceLimits();
  limits.groupSize = readAmount("WEFT_MAX_GROUP_SIZE", kMaxWorkGroupSize, limits.groupSize);
  limits.localBytes = readAmount("WEFT_MAX_LOCAL_MEMORY", kMaxLocalBytes, limits.localBytes);
  limits.constantBytes = readAmount("WEFT_MAX_CONSTANT_MEMORY", kMaxConstantBytes, limits.constantBytes);
  limits.groupDepth = std::min(limits.groupDepth, limits.groupSize);
  return limits;
}

uint64_t readSeed(uint64_t fallback) {
  const std::string_view value = variable("WEFT_SEED");
  uint64_t seed = fallback;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), seed);
  if (value.empty() || (end == value.end() && error == std::errc())) return seed;
  reportBadSetting("WEFT_SEED", value, "a whole number", concat(fallback));
  return fallback;
}

CaptureSettings readCapture() {
  return {concat(variable("WEFT_CAPTURE")), concat(variable("WEFT_CAPTURE_KERNEL")),
          static_cast<unsigned>(readAmount("WEFT_CAPTURE_LAUNCH", UINT32_MAX, 1)),
          concat(variable("WEFT_CAPTURE_ALL"))};
}

std::optional<check::FaultSet> kindsCalled(std::string_view name) {
  if (name == "1") return check::FaultSet::bySpecification();
  const auto* known = std::ranges::find(check::kKindNames, name);
  if (known == check::kKindNames.end()) return std::nullopt;
  const auto kind = static_cast<check::Fault>(known - check::kKindNames.begin());
  return check::FaultSet::of({kind, kind == check::Fault::DataRace ? check::Fault::MissingFence : kind});
}

check::FaultSet readCheckedKinds() {
  const std::string_view value = variable("WEFT_CHECK");
  check::FaultSet kinds = value.starts_with('-') ? check::FaultSet::bySpecification() : check::FaultSet();
  if (value == "0") return kinds;
  for (const std::string_view word : splitAtCommas(value)) {
    const bool leavesOut = word.starts_with('-');
    const std::optional<check::FaultSet> named = kindsCalled(word.substr(leavesOut));
    if (!named) {
      std::string good = "0, or any of 1, ";
      for (const std::string_view known : check::kKindNames) good += concat(known, ", ");
      reportBadSetting("WEFT_CHECK", value, good + "joined by commas, with - before those to leave out", "no checks");
      return {};
    }
    kinds = leavesOut ? kinds.without(*named) : check::FaultSet{kinds.bits | named->bits};
  }
  return kinds;
}

double readTimeout() {
  constexpr double kMostSeconds = 1e6;
  const std::string_view value = variable("WEFT_TIMEOUT");
  double seconds = 0;
  const bool isNumber = std::from_chars(value.begin(), value.end(), seconds).ptr == value.end();
  if (isNumber && seconds > 0 && seconds <= kMostSeconds) return seconds;
  if (!value.empty()) reportBadSetting("WEFT_TIMEOUT", value, "a number of seconds, above 0 and up to 1000000", "none");
  return 0;
}

CheckSettings readCheck() {
  return {readCheckedKinds(),
          splitAtCommas(variable("WEFT_CHECK_KERNELS")),
          concat(variable("WEFT_REPORT")),
          concat(variable("WEFT_SUPPRESS")),
          variable("NO_COLOR").empty(),
          concat(variable("WEFT_CHECK_COVERAGE"))};
}

Settings readSettings() {
  Settings result;
  result.version = readVersion();
  result.threads = readThreads();
  result.width = readWidth();
  result.tuning = readTuning();
  result.cpu = variable("WEFT_CPU");
  result.cacheDirectory = readCacheDirectory();
  readLog(result);
  result.card = readCard();
  result.seed = readSeed(result.seed);
  readSwitch("WEFT_DEVICE_TYPE", "cpu", "gpu");  // to report a bad value
  result.verify = readSwitch("WEFT_VERIFY", "0", "1");
  result.compileSeconds = readCompileSeconds(result.compileSeconds);
  result.profileFile = variable("WEFT_PROFILE");
  result.debugDirectory = variable("WEFT_DEBUG");
  // Work-items then run in the same order every time.
  if (!result.debugDirectory.empty() && variable("WEFT_THREADS").empty()) result.threads = 1;
  result.coverageFolder = variable("WEFT_COVERAGE");
  result.sourceRoot = variable("WEFT_SOURCE_ROOT");
  result.writesPerfMap =
      variable("WEFT_PERF_MAP").empty() ? !variable("PERF_BUILDID_DIR").empty() : readSwitch("WEFT_PERF_MAP", "0", "1");
  result.supervision = {concat(variable("WEFT_SUPERVISOR")), readTimeout()};
  result.capture = readCapture();
  result.check = readCheck();
  result.limits = readLimits(result.card);
  return result;
}

}  // namespace

const Settings& settings() {
  static const Settings instance = readSettings();
  return instance;
}

bool answersAsGpu() {
  if (const DeviceType type = settledType; type != DeviceType::Unsettled) return type == DeviceType::Gpu;
  return settings().card || variable("WEFT_DEVICE_TYPE") == "gpu";
}

void settleDeviceType() {
  DeviceType unsettled = DeviceType::Unsettled;
  settledType.compare_exchange_strong(unsettled, answersAsGpu() ? DeviceType::Gpu : DeviceType::Cpu);
}

std::string goodValuesIfBad(std::string_view variable) {
  Probe wanted{variable};
  probe = &wanted;
  readSettings();
  probe = nullptr;
  return wanted.goodValues;
}

void reportBadSetting(std::string_view variable, std::string_view value, std::string_view goodValues,
                      std::string_view fallback) {
  if (probe) {
    if (probe->variable == variable) probe->goodValues = goodValues;
    return;
  }
  std::string shown(value);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, '?');
  logLine(concat(variable, '=', shown, " is not valid: give ", goodValues, "; using ", fallback));
}

}  // namespace weft
