// What a build learns about a kernel: enough to answer queries, check arguments and plan a launch.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace weft {

using Size3 = std::array<size_t, 3>;

// A launch passes its arguments as one block of bytes. The kind says what an argument's slot holds.
enum class ArgKind : uint8_t {
  Value,    // the bytes that the application gave
  Buffer,   // a pointer to global or constant memory, or null
  Local,    // a uint64_t offset into the work-group's local memory
  Image,    // an ImageView
  Sampler,  // a SamplerState
};

// The alignment of the argument block, of local allocations and of buffers: that of long16.
inline constexpr size_t kMaxAlignment = 128;

struct ArgInfo {
  ArgKind kind = ArgKind::Value;
  uint32_t offset = 0;  // of the slot, aligned for what it holds
  uint32_t size = 0;
  cl_mem_object_type imageType = 0;
  bool isDepthImage = false;
  cl_kernel_arg_address_qualifier addressQualifier = CL_KERNEL_ARG_ADDRESS_PRIVATE;
  cl_kernel_arg_access_qualifier accessQualifier = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier typeQualifier = CL_KERNEL_ARG_TYPE_NONE;
  std::string typeName;
  std::string name;
  std::string plainTypeName;  // with the program's typedefs of numbers resolved
};

// The kinds of memory in which the work-items of a warp may pass values with no barrier between.
struct Stepping {
  bool inLocal = false;
  bool inGlobal = false;

  bool any() const { return inLocal || inGlobal; }
};

struct KernelInfo {
  std::string name;
  std::string attributes;
  std::vector<ArgInfo> args;
  uint32_t argumentBytes = 0;
  Size3 requiredGroupSize{};  // zeros without reqd_work_group_size
  uint64_t localBytes = 0;    // of its own __local variables, which come before the local arguments
  uint64_t privateBytes = 0;
  uint64_t instructions = 0;       // before optimisation, with its own functions inlined
  bool sharesWithinGroup = false;  // reaches a barrier or has local memory, so a group must run as a whole
  bool observesGroups = false;     // asks for a local id or size, a group id or the number of groups
  bool printsOutput = false;
  bool hasCollectives = false;     // reaches a function that a sub-group or a work-group computes together
  bool allowsShortGroups = false;  // the local size need not divide the global size
  uint32_t requiredSubGroupSize = 0;
  uint32_t requiredSubGroups = 0;  // in a work-group; only SPIR-V can ask
  uint32_t shard = 0;              // which of its program's modules has it
  Stepping stepping;               // only as a GPU
};

}  // namespace weft
