// The host's half of the table in versions.hpp: which version brought each call, query, flag and behaviour that a 1.2
// device lacks. Those of an extension carry the version of the device that first has the extension.
#pragma once

#include <cstdint>
#include <string_view>

#include "abi/newer_headers.hpp"
#include "abi/versions.hpp"

namespace weft {

struct Addition {
  enum Kind : uint8_t { Call, Query, MemoryFlag, QueueFlag, Behavior };

  std::string_view name;
  Kind kind;
  Version since;
  uint64_t number = 0;  // of a query or a flag
};

// The calls that have a slot in the dispatch table. clCreateSamplerWithProperties is not among them, although it is
// from 2.0, since cl_khr_mipmap_image has no other way to set its sampler properties.
#define WEFT_LATER_SLOTS(X)                  \
  X(clCreateCommandQueueWithProperties, k20) \
  X(clCreatePipe, k20)                       \
  X(clGetPipeInfo, k20)                      \
  X(clSVMAlloc, k20)                         \
  X(clSVMFree, k20)                          \
  X(clEnqueueSVMFree, k20)                   \
  X(clEnqueueSVMMemcpy, k20)                 \
  X(clEnqueueSVMMemFill, k20)                \
  X(clEnqueueSVMMap, k20)                    \
  X(clEnqueueSVMUnmap, k20)                  \
  X(clSetKernelArgSVMPointer, k20)           \
  X(clSetKernelExecInfo, k20)                \
  X(clGetKernelSubGroupInfoKHR, k20)         \
  X(clCloneKernel, k21)                      \
  X(clCreateProgramWithIL, k21)              \
  X(clEnqueueSVMMigrateMem, k21)             \
  X(clGetDeviceAndHostTimer, k21)            \
  X(clGetHostTimer, k21)                     \
  X(clGetKernelSubGroupInfo, k21)            \
  X(clSetDefaultDeviceCommandQueue, k21)     \
  X(clSetProgramReleaseCallback, k22)        \
  X(clSetProgramSpecializationConstant, k22) \
  X(clCreateBufferWithProperties, k30)       \
  X(clCreateImageWithProperties, k30)        \
  X(clSetContextDestructorCallback, k30)

namespace addition_table {

using enum Addition::Kind;
using enum Version;

#define WEFT_CALL(name, since) {#name, Call, since},
#define WEFT_ROW(kind, name, since) {#name, kind, since, name}
inline constexpr Addition kRows[] = {
    WEFT_LATER_SLOTS(WEFT_CALL)
    // Calls that are found by name
    {"clGetKernelSuggestedLocalWorkSizeKHR", Call, k30},
    {"clGetImageRequirementsInfoEXT", Call, k30},
    {"clIcdGetFunctionAddressForPlatformKHR", Call, k30},
    {"clIcdSetPlatformDispatchDataKHR", Call, k30},
    {"clCreateProgramWithILKHR", Call, k30},
    // Queries
    WEFT_ROW(Query, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, k20),
    WEFT_ROW(Query, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, k20),
    WEFT_ROW(Query, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, k20),
    WEFT_ROW(Query, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, k20),
    WEFT_ROW(Query, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, k20),
    WEFT_ROW(Query, CL_DEVICE_MAX_ON_DEVICE_QUEUES, k20),
    WEFT_ROW(Query, CL_DEVICE_MAX_ON_DEVICE_EVENTS, k20),
    WEFT_ROW(Query, CL_DEVICE_SVM_CAPABILITIES, k20),
    WEFT_ROW(Query, CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, k20),
    WEFT_ROW(Query, CL_DEVICE_MAX_PIPE_ARGS, k20),
    WEFT_ROW(Query, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, k20),
    WEFT_ROW(Query, CL_DEVICE_PIPE_MAX_PACKET_SIZE, k20),
    WEFT_ROW(Query, CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, k20),
    WEFT_ROW(Query, CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, k20),
    WEFT_ROW(Query, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, k20),
    WEFT_ROW(Query, CL_QUEUE_SIZE, k20),
    WEFT_ROW(Query, CL_MEM_USES_SVM_POINTER, k20),
    WEFT_ROW(Query, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, k20),
    WEFT_ROW(Query, CL_PROFILING_COMMAND_COMPLETE, k20),
    WEFT_ROW(Query, CL_PLATFORM_HOST_TIMER_RESOLUTION, k21),
    WEFT_ROW(Query, CL_DEVICE_IL_VERSION, k21),
    WEFT_ROW(Query, CL_DEVICE_MAX_NUM_SUB_GROUPS, k21),
    WEFT_ROW(Query, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, k21),
    WEFT_ROW(Query, CL_QUEUE_DEVICE_DEFAULT, k21),
    WEFT_ROW(Query, CL_PROGRAM_IL, k21),
    WEFT_ROW(Query, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, k22),
    WEFT_ROW(Query, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, k22),
    WEFT_ROW(Query, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, k30),
    WEFT_ROW(Query, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, k30),
    WEFT_ROW(Query, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, k30),
    WEFT_ROW(Query, CL_DEVICE_OPENCL_C_ALL_VERSIONS, k30),
    WEFT_ROW(Query, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, k30),
    WEFT_ROW(Query, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, k30),
    WEFT_ROW(Query, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, k30),
    WEFT_ROW(Query, CL_DEVICE_OPENCL_C_FEATURES, k30),
    WEFT_ROW(Query, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, k30),
    WEFT_ROW(Query, CL_DEVICE_PIPE_SUPPORT, k30),
    WEFT_ROW(Query, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, k30),
    WEFT_ROW(Query, CL_QUEUE_PROPERTIES_ARRAY, k30),
    WEFT_ROW(Query, CL_MEM_PROPERTIES, k30),
    WEFT_ROW(Query, CL_SAMPLER_PROPERTIES, k30),
    // Queries of extensions
    WEFT_ROW(Query, CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, k30),
    WEFT_ROW(Query, CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, k30),
    WEFT_ROW(Query, CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, k30),
    WEFT_ROW(Query, CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, k30),
    WEFT_ROW(Query, CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR, k30),
    WEFT_ROW(Query, CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR, k30),
    WEFT_ROW(Query, CL_DEVICE_SUB_GROUP_SIZES_INTEL, k30),
    WEFT_ROW(Query, CL_KERNEL_SPILL_MEM_SIZE_INTEL, k30),
    WEFT_ROW(Query, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, k30),
    WEFT_ROW(Query, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, k30),
    WEFT_ROW(Query, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, k30),
    WEFT_ROW(Query, CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, k30),
    WEFT_ROW(Query, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, k30),
    WEFT_ROW(Query, CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR, k30),
    WEFT_ROW(Query, CL_DEVICE_SPIRV_EXTENSIONS_KHR, k30),
    WEFT_ROW(Query, CL_DEVICE_SPIRV_CAPABILITIES_KHR, k30),
    // Flags
    WEFT_ROW(MemoryFlag, CL_MEM_SVM_FINE_GRAIN_BUFFER, k20),
    WEFT_ROW(MemoryFlag, CL_MEM_SVM_ATOMICS, k20),
    WEFT_ROW(MemoryFlag, CL_MEM_KERNEL_READ_AND_WRITE, k20),
    WEFT_ROW(QueueFlag, CL_QUEUE_ON_DEVICE, k20),
    WEFT_ROW(QueueFlag, CL_QUEUE_ON_DEVICE_DEFAULT, k20),
};
#undef WEFT_ROW
#undef WEFT_CALL

}  // namespace addition_table

// Behaviours
inline constexpr Addition kEmptyRanges{"a global size that is NULL or has a 0", Addition::Behavior, Version::k21};
inline constexpr Addition kImageOverImage{"an image made from another", Addition::Behavior, Version::k20};
inline constexpr Addition kAnyImageOverBuffer{"an image over a buffer, unless it is a 1D image buffer or 2D,",
                                              Addition::Behavior, Version::k30};
inline constexpr Addition kImageErrors{"finer codes for a bad image description", Addition::Behavior, Version::k30};
inline constexpr Addition kLoaderDispatch{"version 2 of cl_khr_icd", Addition::Behavior, Version::k30};
inline constexpr Addition kSpirv{"a SPIR-V module", Addition::Behavior, Version::k30};
inline constexpr Addition kUnifiedMemory{"cl_intel_unified_shared_memory", Addition::Behavior, Version::k30};
inline constexpr Addition kEmptyLocalArguments{"local memory of 0 bytes", Addition::Behavior, Version::k31};
// Its slot in the dispatch table has a name only in recent headers.
inline constexpr Addition kSuggestedLocalSize{"clGetKernelSuggestedLocalWorkSize", Addition::Call, Version::k31};

// The extensions whose own version is not 1.0.0, from a version of the device on.
struct Revision {
  std::string_view extension;
  cl_version number;
  Version since;
};

inline constexpr Revision kRevisions[] = {
    {"cl_khr_icd", CL_MAKE_VERSION(2, 0, 0), kLoaderDispatch.since},
    {"cl_khr_integer_dot_product", CL_MAKE_VERSION(2, 0, 0), Version::k30},
    {"cl_ext_image_requirements_info", CL_MAKE_VERSION(0, 5, 0), Version::k30},
    {"cl_intel_unified_shared_memory", CL_MAKE_VERSION(1, 1, 0), Version::k30},
};

}  // namespace weft
