// All that a compiled object, a library or an executable consists of.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <string>
#include <vector>

#include "abi/kernel_info.hpp"
#include "support/digest.hpp"

namespace weft {

// What diagnostics and line tables call a unit's own source.
inline constexpr const char* kSourceName = "input.cl";

// Program binaries store this and Unit field by field, so a change to either needs a new version of their format.
struct Header {
  std::string path;  // as the preprocessor found it, so perhaps relative
  std::string text;
  uint32_t identity = 0;  // the same for two paths to one file, which #pragma once must know
};

// One run of the compiler: enough to repeat it on a machine that has none of the files.
struct Unit {
  std::string source;
  std::string options;
  std::vector<Header> headers;
};

// What the units compile to. Only the build of Weft that made it can use it.
struct CompiledUnits {
  // Modules of bitcode. An executable with many kernels has several, so that a launch reads little besides its own.
  std::vector<std::string> shards;
  Digest digest{};  // of them all
  std::vector<KernelInfo> kernels;
  bool pruned = false;          // lacks functions that its own kernels do not reach, so it can be linked only alone
  bool keepsVariables = false;  // see ProgramRequest
  bool optimize = true;
  bool offersArgInfo = false;
  bool flushesDenormals = true;  // until a unit does not allow it
};

struct ProgramContents {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<Unit> units;
  CompiledUnits compiled;
};

}  // namespace weft
