// WEFT_PROFILE: builds, compiles and launches, appended to a file in Chrome's trace event format as each one ends, so
// that a crash loses none and several processes can share the file.
#pragma once

#include <chrono>
#include <memory>

#include "core/kernel_code.hpp"
#include "core/settings.hpp"
#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

struct CompiledVariant;

using TraceClock = std::chrono::steady_clock;

inline bool isTracing() { return !settings().profileFile.empty(); }

// These two do nothing unless tracing. Each ends a span that began at `start`.
void traceBuild(TraceClock::time_point start, bool cached);
void traceVariant(TraceClock::time_point start, const ProgramContents& program, const Digest& digest,
                  const KernelInfo& kernel, const CompiledVariant& variant);

std::unique_ptr<Command> traceLaunch(std::unique_ptr<Command> launch, const Digest& digest, const KernelInfo& kernel,
                                     const NDRange& range);

}  // namespace weft::cpu
