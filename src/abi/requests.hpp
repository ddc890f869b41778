// The compiler is a function from one of these requests to its result. A request holds all that the result depends on,
// so its digest is the cache's key. The one exception is a header on disk, which the compiler asks for by name.
#pragma once

#include <string>
#include <vector>

#include "abi/check_kinds.hpp"
#include "abi/check_tables.hpp"
#include "abi/code_image.hpp"
#include "abi/cost_table.hpp"
#include "abi/program_contents.hpp"
#include "abi/tuning.hpp"
#include "abi/updated_buffer.hpp"
#include "abi/variant_key.hpp"
#include "abi/versions.hpp"
#include "support/target/host_cpu.hpp"

namespace weft {

// Compiles or links a program.
struct ProgramRequest {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  // Linked in order. An input that has no bitcode is compiled from its units.
  std::vector<ProgramContents> inputs;
  Version device = Version::k31;
  bool readsDisk = false;  // else each unit holds all of its headers
  uint64_t maxLocalBytes = 0;
  uint64_t maxConstantBytes = 0;
  // The bitcode names its variables, and keeps expressions that Clang would fold away. It always has line tables.
  bool keepsVariables = false;
  // If given, one for each unit: the bitcode has full debug information, which places the unit's files there.
  std::vector<std::string> sourceFolders;
  Warps warps = Warps::None;
  CpuTarget cpu;  // only with warps
};

struct ProgramResult {
  ProgramContents contents;  // of no type after an error
  std::string log;
  bool readsClock = false;  // through __DATE__ or __TIME__, so the next build gives another result

  bool succeeded() const { return contents.type != CL_PROGRAM_BINARY_TYPE_NONE; }
};

// What the disk has at a path.
struct DiskFile {
  int32_t error = 0;  // an errno value
  std::string text;
  std::array<uint64_t, 2> identity{};  // the same for two paths to one file
};

// Which of the pipeline's passes run.
enum class Preset : uint8_t {
  Vectorized,
  Scalar,       // optimised, one work-item at a time
  Unoptimized,  // for -cl-opt-disable
  Plain,        // variables stay in memory and calls stay calls, so the time to compile is in step with the source
  Debuggable,   // as Plain, with debug information; the runtime supplies the ids and the barriers
};

enum class Coverage : uint8_t {
  None,
  Count,
  List,  // there is no code, only the table for all of the shard
};

// Makes a kernel's machine code for one kind of launch.
struct VariantRequest {
  std::string bitcode;  // the kernel's shard
  KernelInfo kernel;
  VariantKey key;
  CpuTarget cpu;
  Preset preset = Preset::Vectorized;
  Tuning tuning = Tuning::ByCost;
  check::FaultSet checks;
  bool verifiesEachPass = false;     // the last one's result always is
  bool findsScatteredLines = false;  // which slows every pass
  bool showsIr = false;
  bool showsAssembly = false;
  bool locates = false;  // the result has a LineTable, and its code keeps WorkContext::gang up to date
  Coverage coverage = Coverage::None;
  bool imitatesCard = false;
  bool countsCosts = false;  // those that the kernel would have on a GPU
};

// What a launch must know to call a variant.
struct VariantTraits {
  uint32_t width = 1;
  bool paired = false;               // the width is that of two registers
  uint32_t serialLoops = 0;          // loops that run lane by lane
  std::string narrowReason;          // why the width is 1 whatever the key's, if it is
  std::vector<std::string> choices;  // what the cost model chose and why, as sentences
  // Unless it is the key's, there is no code: the launch must be planned again, with this one of the offered layouts.
  LaneLayout lanes;
  // WorkContext::scratch needs this many bytes for each gang that is alive at once: every gang of the group if the
  // kernel has barriers, else one.
  uint64_t scratchBytesPerGang = 0;
  bool hasBarriers = false;
  uint64_t stackBytes = 0;      // at most
  uint64_t localAlignment = 1;  // of WorkContext::localMemory
  // A work-item may wait for another. Such code is right only under VariantKey::groupBoxes.
  bool waits = false;
  bool hasLoops = true;  // of its own, besides those over its work-items
  bool refillsLanes = false;
  CheckTables checkTables;
  LineTable lines;
  CoverageTable coverage;
  CostTable costs;
  std::vector<UpdatedBuffer> updatedBuffers;  // those that a worker may replace by a copy
};

// A line of the source whose loads or stores are not contiguous across a gang.
struct ScatteredLine {
  std::string file;
  uint32_t line = 0;
  bool stores = false;
  bool isOccasional = false;  // only where a test at run time finds the lanes apart

  auto operator<=>(const ScatteredLine&) const = default;
};

struct CompiledVariant {
  VariantTraits traits;
  CodeImage image;
  std::vector<ScatteredLine> scattered;
  std::string ir;
  std::string assembly;
  std::string timings;  // of the stages, for the log
};

// Why the compiler has no result. A fault in the source is none of these: it is a ProgramResult with a log.
struct CompilerFailure {
  enum Kind : uint8_t { Internal, Crash, Time, Memory, TooLarge, Unavailable };

  Kind kind = Internal;
  std::string reason;
};

}  // namespace weft
