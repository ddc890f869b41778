// All that a compiled object, a library or an executable consists of.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <string>
#include <vector>

#include "abi/kernel_info.hpp"
#include "abi/versions.hpp"
#include "support/digest.hpp"

namespace weft {

// What diagnostics and line tables call a unit's own source.
inline constexpr const char* kSourceName = "input.cl";
// And the disassembly of a SPIR-V module, which stands in for a source that the module does not name.
inline constexpr const char* kListingName = "input.spvasm";

// Program binaries store this and Unit field by field, so a change to either needs a new version of their format.
struct Header {
  std::string path;  // as the preprocessor found it, so perhaps relative
  std::string text;
  uint32_t identity = 0;  // the same for two paths to one file, which #pragma once must know
};

// One run of the compiler: enough to repeat it on a machine that has none of the files.
struct Unit {
  std::string source;  // OpenCL C, or a specialized SPIR-V module, whose headers are the files that its lines are in
  std::string options;
  std::vector<Header> headers;
};

// The program-scope variables of an executable, as one block of memory.
struct ProgramVariables {
  // A 64-bit address within the block.
  struct Pointer {
    uint64_t offset = 0;
    int64_t target = 0;  // from the start of the block
  };

  // One that the host may read and write by its name.
  struct Named {
    std::string name;
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };

  uint64_t bytes = 0;
  std::string initial;  // the rest starts as zeros
  std::vector<Pointer> pointers;
  std::vector<Named> named;
};

// Code finds the variable at byte N of the block by the symbol that is this, followed by N.
inline constexpr std::string_view kVariableSymbol = "weft.variable.";

// Which kernels run in warps.
enum class Warps : uint8_t {
  None,
  WhereTheyMatter,  // those that could tell the difference
  Everywhere,       // so that what a warp does can be counted
};

// What the units compile to. Only the build of Weft that made it can use it.
struct CompiledUnits {
  // Modules of bitcode. An executable with many kernels has several, so that a launch reads little besides its own.
  std::vector<std::string> shards;
  Digest digest{};  // of them all
  std::vector<KernelInfo> kernels;
  ProgramVariables variables;
  Version device = Version::k31;  // which they were compiled for
  Warps warps = Warps::None;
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
