// The one place that knows the concrete device and the tools.
#include "core/platform.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "devices/cpu/client/compiler_process.hpp"
#include "devices/cpu/cpu_device.hpp"
#include "support/llvm_errors.hpp"
#include "tools/capture/capturer.hpp"
#include "tools/check/checker.hpp"
#include "tools/coverage/counter.hpp"
#include "tools/debug/debugger.hpp"
#include "tools/imitate/imitator.hpp"
#include "tools/source_files.hpp"
#include "tools/supervise/supervisor.hpp"
#include "tools/trace/tracer.hpp"

namespace weft {

// It lies beside the library's real file.
const std::string& cpu::compilerPath() {
  static const std::string path = [] {
    Dl_info library{};
    dladdr(&observers, &library);
    std::error_code ignored;
    return std::filesystem::weakly_canonical(library.dli_fname, ignored).replace_filename("weft-compiler").string();
  }();
  return path;
}

Platform& Platform::instance() {
  static Platform platform([] {
    throwWhenLlvmRunsOutOfMemory();
    cpu::compilerPath();  // now, as the library's path may be relative to a folder that the application leaves
    observers.clear();    // in case an earlier try ran out of memory
    for (const auto make : {supervise::makeSupervisorIfAsked, debug::makeDebuggerIfAsked, check::makeCheckerIfAsked,
                            imitate::makeImitatorIfAsked, coverage::makeCounterIfAsked, trace::makeTracerIfAsked,
                            capture::makeCapturerIfAsked})
      if (std::unique_ptr<Observer> tool = make()) observers.push_back(std::move(tool));
    if (!observers.empty()) sourceRoot();  // now, for the same reason
    return cpu::makeCpuDevice();
  }());
  return platform;
}

}  // namespace weft
