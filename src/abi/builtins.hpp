// The one table of the built-in functions that some part of Weft treats specially. All the others only compute.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace weft {

enum class Builtin : uint8_t {
  Other,
  WorkDimensions,
  GlobalSize,
  GlobalId,
  GlobalOffset,
  LocalSize,
  EnqueuedLocalSize,
  LocalId,
  LocalLinearId,
  GroupCount,
  GroupId,
  Barrier,
  Fence,
  ReadFence,
  WriteFence,
  ScopedFence,
  GroupFunction,
  SubGroupBarrier,
  WholeSubGroupFunction,  // all of a sub-group must reach it
  SubGroupFunction,
  AsyncCopy,
  AwaitCopies,
  Printf,
  SamplerLiteral,
  ReadImage,
  WriteImage,
  Atomic,
  CastPointer,
  AlignedHalfAccess,
  Convert,
  Any,
  All,
  Cross,
  Normalize,
  MultiplyAdd,
  BitField,
};

struct BuiltinInfo {
  enum Property : uint16_t {
    kNeedsEntry = 1 << 0,        // works only once it is inlined into the entry function
    kSynchronizes = 1 << 1,      // all of a group must reach it
    kObservesGroups = 1 << 2,    // its effect depends on how the range is cut into groups
    kAccessesMemory = 1 << 3,    // through a pointer of the program's
    kStoresReal = 1 << 4,        // a second result, through its last argument
    kStoresInteger = 1 << 5,     // the same
    kPicksBits = 1 << 6,         // its result is bits of its arguments, picked by the last (a BitField's last two)
    kMovesBits = 1 << 7,         // its result is bits of its arguments, always the same ones
    kUsesSubGroups = 1 << 8,     // it needs each sub-group to be one vector, or to be emulated
    kPassesBitsAround = 1 << 9,  // its result is a value that another work-item gave it
  };

  std::string_view name;  // one that ends in * stands for all that start so
  Builtin id = Builtin::Other;
  unsigned properties = 0;
  // Set if its name is not mangled, or if the compiler replaces its calls or the runtime supplies it.
  std::string_view symbol;

  constexpr bool has(unsigned anyOf) const { return (properties & anyOf) != 0; }
  constexpr bool matches(std::string_view other) const {
    return name.ends_with('*') ? other.starts_with(name.substr(0, name.size() - 1)) : other == name;
  }
};

namespace builtin_table {

using enum Builtin;
using enum BuiltinInfo::Property;

constexpr unsigned kInSubGroup = kNeedsEntry | kObservesGroups | kUsesSubGroups;

// The first row that matches a name is its own.
inline constexpr BuiltinInfo kRows[] = {
    {"get_work_dim", WorkDimensions, kNeedsEntry, "_Z12get_work_dimv"},
    {"get_global_size", GlobalSize, kNeedsEntry, "_Z15get_global_sizej"},
    {"get_global_id", GlobalId, kNeedsEntry, "_Z13get_global_idj"},
    {"get_global_offset", GlobalOffset, kNeedsEntry, "_Z17get_global_offsetj"},
    {"get_local_size", LocalSize, kNeedsEntry | kObservesGroups, "_Z14get_local_sizej"},
    {"get_local_id", LocalId, kNeedsEntry | kObservesGroups, "_Z12get_local_idj"},
    {"get_num_groups", GroupCount, kNeedsEntry | kObservesGroups, "_Z14get_num_groupsj"},
    {"get_group_id", GroupId, kNeedsEntry | kObservesGroups, "_Z12get_group_idj"},
    {"get_enqueued_local_size", EnqueuedLocalSize, kNeedsEntry | kObservesGroups, "_Z23get_enqueued_local_sizej"},
    {"get_local_linear_id", LocalLinearId, kNeedsEntry | kObservesGroups, "_Z19get_local_linear_idv"},
    {"get_global_linear_id", Other, kNeedsEntry},
    {"get_sub_group_*", Other, kInSubGroup},
    {"get_max_sub_group_size", Other, kInSubGroup},
    {"get_num_sub_groups", Other, kInSubGroup},
    {"get_enqueued_num_sub_groups", Other, kInSubGroup},
    {"sub_group_barrier", SubGroupBarrier, kInSubGroup},
    {"sub_group_all", WholeSubGroupFunction, kInSubGroup},
    {"sub_group_any", WholeSubGroupFunction, kInSubGroup},
    {"sub_group_broadcast", WholeSubGroupFunction, kInSubGroup | kPassesBitsAround},
    {"sub_group_reduce_*", WholeSubGroupFunction, kInSubGroup},
    {"sub_group_scan_*", WholeSubGroupFunction, kInSubGroup},
    {"sub_group_broadcast_first", SubGroupFunction, kInSubGroup | kPassesBitsAround},
    {"sub_group_non_uniform_broadcast", SubGroupFunction, kInSubGroup | kPassesBitsAround},
    {"sub_group_shuffle*", SubGroupFunction, kInSubGroup | kPassesBitsAround},
    {"sub_group_rotate", SubGroupFunction, kInSubGroup | kPassesBitsAround},
    {"sub_group_clustered_rotate", SubGroupFunction, kInSubGroup | kPassesBitsAround},
    {"sub_group_*", SubGroupFunction, kInSubGroup},
    {"intel_sub_group_block_*", SubGroupFunction, kInSubGroup | kAccessesMemory},
    {"intel_sub_group_shuffle*", SubGroupFunction, kInSubGroup | kPassesBitsAround},
    {"barrier", Barrier, kNeedsEntry | kSynchronizes, "_Z7barrierj"},
    {"work_group_barrier", Barrier, kNeedsEntry | kSynchronizes},
    {"work_group_broadcast", GroupFunction, kInSubGroup | kSynchronizes | kPassesBitsAround},
    {"work_group_*", GroupFunction, kInSubGroup | kSynchronizes},
    {"atomic_work_item_fence", ScopedFence},
    {"__to_global", CastPointer, kNeedsEntry | kAccessesMemory, "__to_global"},
    {"__to_local", CastPointer, kNeedsEntry | kAccessesMemory, "__to_local"},
    {"__to_private", CastPointer, kNeedsEntry | kAccessesMemory, "__to_private"},
    {"get_fence", Other, kNeedsEntry},
    {"mem_fence", Fence, kNeedsEntry, "_Z9mem_fencej"},
    {"read_mem_fence", ReadFence, kNeedsEntry, "_Z14read_mem_fencej"},
    {"write_mem_fence", WriteFence, kNeedsEntry, "_Z15write_mem_fencej"},
    {"printf", Printf, kNeedsEntry, "printf"},
    {"__translate_sampler_initializer", SamplerLiteral, 0, "__translate_sampler_initializer"},
    {"async_work_group_*", AsyncCopy, kNeedsEntry | kSynchronizes | kObservesGroups | kAccessesMemory},
    {"wait_group_events", AwaitCopies, kNeedsEntry | kSynchronizes | kAccessesMemory},
    {"read_image*", ReadImage},
    {"write_image*", WriteImage},
    {"__weft_read_image*", ReadImage},
    {"__weft_write_image*", WriteImage},
    {"atomic_init", Other, kAccessesMemory},
    {"atom*", Atomic, kAccessesMemory},
    {"vloada_half*", AlignedHalfAccess, kAccessesMemory},
    {"vstorea_half*", AlignedHalfAccess, kAccessesMemory},
    {"vload*", Other, kAccessesMemory},
    {"vstore*", Other, kAccessesMemory},
    {"fract", Other, kStoresReal},
    {"modf", Other, kStoresReal},
    {"sincos", Other, kStoresReal},
    {"frexp", Other, kStoresInteger},
    {"lgamma_r", Other, kStoresInteger},
    {"remquo", Other, kStoresInteger},
    {"select", Other, kPicksBits},
    {"bitselect", Other, kPicksBits},
    {"shuffle*", Other, kPicksBits},
    {"rotate", Other, kPicksBits},
    {"bitfield_*", BitField, kPicksBits},
    {"bit_reverse", Other, kMovesBits},
    {"upsample", Other, kMovesBits},
    {"copysign", Other, kMovesBits},
    {"convert_*", Convert},
    {"any", Any},
    {"all", All},
    {"cross", Cross},
    {"normalize", Normalize},
    {"fast_normalize", Normalize},
    {"mad", MultiplyAdd},
    {"fma", MultiplyAdd},
    {"*"},
};

}  // namespace builtin_table

// By its name in OpenCL C.
constexpr const BuiltinInfo& builtinNamed(std::string_view name) {
  return *std::ranges::find_if(builtin_table::kRows, [&](const BuiltinInfo& row) { return row.matches(name); });
}

constexpr std::string_view symbolOf(Builtin id) {
  return std::ranges::find(builtin_table::kRows, id, &BuiltinInfo::id)->symbol;
}

}  // namespace weft
