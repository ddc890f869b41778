// The compiler as the runtime sees it: the disk cache first, then a process.
#pragma once

#include <optional>

#include "abi/requests.hpp"
#include "devices/cpu/client/disk_files.hpp"
#include "support/sync.hpp"

namespace weft::cpu {

// What the cache holds for a ProgramRequest.
struct CachedProgram {
  ProgramResult result;
  std::vector<DiskLookup> lookups;
};

struct ProgramOutcome {
  ProgramResult result;  // a failure of the compiler is in its log
  bool wasCached = false;
};

ProgramOutcome compileProgram(const ProgramRequest& request);

struct VariantOutcome {
  CompiledVariant compiled;
  bool wasCached = false;
  // If this is plainer code than was asked for: how long the tries that failed took.
  std::optional<Duration> lostTime;
};

// Many of LLVM's passes are quadratic on some shape of code, and no measure of a kernel tells beforehand which will be.
// So if the compiler fails, this asks for plainer code. Fails with CL_OUT_OF_RESOURCES if there is none.
VariantOutcome compileVariant(const VariantRequest& request);

// Tries again for just what was asked.
std::optional<VariantOutcome> retryVariant(const VariantRequest& request);

}  // namespace weft::cpu
