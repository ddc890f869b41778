#include "tools/host_call.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <fstream>
#include <map>
#include <mutex>
#include <span>

#include "support/fork.hpp"
#include "tools/source_files.hpp"

// GCC's libbacktrace. Some toolchains have it only inside libstdc++, with a prefix to its names and with no header.
struct BacktraceState;
using BacktraceError = void (*)(void* data, const char* message, int number);
using BacktracePlace = int (*)(void* data, uintptr_t address, const char* file, int line, const char* function);
BacktraceState* createBacktraceState(const char* program, int isThreaded, BacktraceError onError,
                                     void* data) __asm__(WEFT_BACKTRACE_PREFIX "backtrace_create_state");
int findBacktracePlaces(BacktraceState* state, uintptr_t address, BacktracePlace onPlace, BacktraceError onError,
                        void* data) __asm__(WEFT_BACKTRACE_PREFIX "backtrace_pcinfo");

namespace weft {
namespace {

void ignoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

bool isInRuntime(uintptr_t address) {
  Dl_info own{};
  Dl_info other{};
  dladdr(reinterpret_cast<void*>(&ignoreError), &own);
  return dladdr(std::bit_cast<void*>(address), &other) == 0 || other.dli_fbase == own.dli_fbase ||
         std::string_view(other.dli_fname).find("/libOpenCL.") != std::string_view::npos;
}

// The C++ bindings and the system's headers are compiled into the application, but are not its own.
bool isOwnSource(std::string_view file) {
  std::error_code ignored;
  return !file.starts_with("/usr/include/") && !file.starts_with("/usr/lib/") &&
         file.find("/CL/") == std::string_view::npos && std::filesystem::is_regular_file(file, ignored);
}

std::string lineOf(const std::string& path, uint32_t number) {
  std::ifstream file(path, std::ios::binary);
  std::string line;
  while (number > 0 && std::getline(file, line)) --number;
  if (line.ends_with('\r')) line.pop_back();
  return number == 0 ? line : "";
}

uint64_t librariesLoaded() {
  uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*bytes*/, void* result) {
        *static_cast<uint64_t*>(result) = library->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

class Symbolizer {
 public:
  std::optional<Place> placeOf(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    const auto [known, isNew] = places_.try_emplace(address);
    if (isNew && !isInRuntime(address)) known->second = lookUp(address);
    return known->second;
  }

 private:
  std::optional<Place> lookUp(uintptr_t address) {
    // A state knows the libraries that there were at its first use, and cannot be freed.
    constexpr unsigned kMaxStates = 8;
    if (const uint64_t loaded = librariesLoaded(); loaded != libraries_ && states_++ < kMaxStates) {
      state_ = createBacktraceState(nullptr, 0, ignoreError, nullptr);
      libraries_ = loaded;
    }
    struct Found {
      const char* file = nullptr;
      int line = 0;
    } found;
    const auto take = [](void* result, uintptr_t /*address*/, const char* file, int line, const char* /*function*/) {
      if (!file || !isOwnSource(file)) return 0;
      *static_cast<Found*>(result) = {file, line};
      return 1;
    };
    if (state_) findBacktracePlaces(state_, address - 1, take, ignoreError, &found);
    if (!found.file) return std::nullopt;
    return Place{.file = shownPath(found.file),
                 .line = static_cast<uint32_t>(found.line),
                 .source = lineOf(found.file, found.line)};
  }

  std::mutex mutex_;
  BacktraceState* state_ = nullptr;
  unsigned states_ = 0;
  uint64_t libraries_ = 0;
  std::map<uintptr_t, std::optional<Place>> places_;
};

}  // namespace

HostCall HostCall::current() {
  HostCall call;
  std::span<uintptr_t> rest = call.returns_;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* room) {
        auto& free = *static_cast<std::span<uintptr_t>*>(room);
        free.front() = _Unwind_GetIP(frame);
        free = free.subspan(1);
        return free.empty() ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &rest);
  return call;
}

std::optional<Place> HostCall::place() const {
  static PerProcess<Symbolizer> symbolizer;
  for (const uintptr_t address : returns_)
    if (std::optional<Place> found = address != 0 ? symbolizer.get().placeOf(address) : std::nullopt) return found;
  return std::nullopt;
}

}  // namespace weft
