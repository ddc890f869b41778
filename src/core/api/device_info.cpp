#include <algorithm>

#include "abi/device_limits.hpp"
#include "abi/spirv_offers.hpp"
#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/identity.hpp"
#include "core/api/query.hpp"
#include "core/platform.hpp"
#include "core/queue.hpp"
#include "core/settings.hpp"
#include "core/version.hpp"

namespace weft::api {
namespace {

using Properties = std::vector<cl_device_partition_property>;
using Versions = std::vector<cl_name_version>;
using NoVersions = std::array<cl_name_version, 0>;
using DotProductSpeed = cl_device_integer_dot_product_acceleration_properties_khr;
using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
using Luid = std::array<cl_uchar, CL_LUID_SIZE_KHR>;

constexpr cl_device_fp_config kIeee754 =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

constexpr cl_device_fp_config kHalfPrecision = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
constexpr cl_device_svm_capabilities kSvm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                            CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;
constexpr cl_device_atomic_capabilities kAtomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                   CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                                   CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
constexpr cl_bitfield kRealAtomics = CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |
                                     CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |
                                     CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;
constexpr cl_bitfield kUnifiedAccess =
    CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
constexpr cl_bitfield kDotProducts =
    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR;

bool hasHalves() { return deviceOffers("cl_khr_fp16"); }

template <class Scalar>
cl_uint widthOf(const Device& device) {
  return std::min<cl_uint>(device.traits().vectorBytes / sizeof(Scalar), 16);
}

template <class Scalar>
constexpr auto nativeWidth(cl_uint parameter) {
  return query<cl_uint>(parameter, [](const Device& d) { return widthOf<Scalar>(d); });
}

template <auto kMember>
constexpr auto trait(cl_uint parameter) {
  using Result = std::remove_cvref_t<decltype(DeviceTraits{}.*kMember)>;
  return query<Result>(parameter, [](const Device& d) { return d.traits().*kMember; });
}

template <auto kMember>
constexpr auto limit(cl_uint parameter) {
  return query<cl_uint>(parameter, [](const Device&) { return settings().limits.*kMember; });
}

// Applications take CL_FP_FMA to mean that fma is fast. For doubles OpenCL 1.2 requires the flag.
cl_device_fp_config singlePrecision(const Device& device) {
  return (device.traits().hasFma ? kIeee754 : kIeee754 & ~CL_FP_FMA) | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
}

Properties partitionSchemes(const Device& device) {
  if (device.computeUnits() == 1) return {0};
  return {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
}

Size3 maxWorkItemSizes() {
  const size_t most = settings().limits.groupSize;
  return {most, most, settings().limits.groupDepth};
}

size_t preferredGroupMultiple(const Device& device) {
  if (answersAsGpu()) return kWarpSize;
  return settings().width != 0 ? settings().width : widthOf<cl_float>(device);
}

cl_uint maxSubGroups() { return (settings().limits.groupSize + kSubGroupSizes.front() - 1) / kSubGroupSizes.front(); }

std::vector<size_t> subGroupSizes() { return {kSubGroupSizes.begin(), kSubGroupSizes.end()}; }

Uuid driverUuid() {
  Uuid uuid{};
  concat("weft-", version()).copy(reinterpret_cast<char*>(uuid.data()), uuid.size());
  return uuid;
}

constexpr Query<Device> kDeviceQueries[] = {
    query<cl_device_type>(CL_DEVICE_TYPE, [](const Device&) { return Device::type(); }),
    trait<&DeviceTraits::vendorId>(CL_DEVICE_VENDOR_ID),
    query<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, [](const Device& d) { return d.computeUnits(); }),
    constant<cl_uint, 3>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS),
    query<Size3>(CL_DEVICE_MAX_WORK_ITEM_SIZES, [](const Device&) { return maxWorkItemSizes(); }),
    query<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, [](const Device&) { return settings().limits.groupSize; }),

    // Vectors are filled with work-items, so scalar code is the best that an application can give.
    constant<cl_uint, 1>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR),
    constant<cl_uint, 1>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT),
    constant<cl_uint, 1>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT),
    constant<cl_uint, 1>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG),
    constant<cl_uint, 1>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT),
    constant<cl_uint, 1>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE),
    query<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, [](const Device&) { return hasHalves() ? 1 : 0; }),
    nativeWidth<cl_char>(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR),
    nativeWidth<cl_short>(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT),
    nativeWidth<cl_int>(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
    nativeWidth<cl_long>(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG),
    nativeWidth<cl_float>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
    nativeWidth<cl_double>(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE),
    query<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
                   [](const Device& d) { return hasHalves() ? widthOf<cl_half>(d) : 0; }),

    trait<&DeviceTraits::clockMegahertz>(CL_DEVICE_MAX_CLOCK_FREQUENCY),
    constant<cl_uint, 64>(CL_DEVICE_ADDRESS_BITS),
    trait<&DeviceTraits::maxAllocationBytes>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),

    query<cl_bool>(CL_DEVICE_IMAGE_SUPPORT, [](const Device& d) { return d.traits().hasImages; }),
    limit<&DeviceLimits::readImages>(CL_DEVICE_MAX_READ_IMAGE_ARGS),
    limit<&DeviceLimits::writtenImages>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS),
    limit<&DeviceLimits::writtenImages>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS),
    constant<size_t, kMaxImage2dSize>(CL_DEVICE_IMAGE2D_MAX_WIDTH),
    constant<size_t, kMaxImage2dSize>(CL_DEVICE_IMAGE2D_MAX_HEIGHT),
    constant<size_t, kMaxImage3dSize>(CL_DEVICE_IMAGE3D_MAX_WIDTH),
    constant<size_t, kMaxImage3dSize>(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
    constant<size_t, kMaxImage3dSize>(CL_DEVICE_IMAGE3D_MAX_DEPTH),
    constant<size_t, kMaxImageBufferTexels>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE),
    constant<size_t, kMaxImageArraySize>(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
    limit<&DeviceLimits::samplers>(CL_DEVICE_MAX_SAMPLERS),
    constant<cl_uint, kImagePitchAlignment>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT_KHR),
    constant<cl_uint, kImageBaseAlignment>(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT_KHR),

    constant<size_t, kMaxParameterBytes>(CL_DEVICE_MAX_PARAMETER_SIZE),
    query<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN,
                   [](const Device&) { return settings().limits.subBufferAlignment * 8; }),
    constant<cl_uint, kMaxAlignment>(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE),
    query<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, [](const Device& d) { return singlePrecision(d); }),
    constant<cl_device_fp_config, kIeee754>(CL_DEVICE_DOUBLE_FP_CONFIG),
    query<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG,
                               [](const Device&) { return hasHalves() ? kHalfPrecision : 0; }),

    constant<cl_device_mem_cache_type, CL_READ_WRITE_CACHE>(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE),
    trait<&DeviceTraits::cacheLineBytes>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
    trait<&DeviceTraits::cacheBytes>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
    trait<&DeviceTraits::memoryBytes>(CL_DEVICE_GLOBAL_MEM_SIZE),
    query<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, [](const Device&) { return settings().limits.constantBytes; }),
    limit<&DeviceLimits::constantArgs>(CL_DEVICE_MAX_CONSTANT_ARGS),
    query<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE,
                                    [](const Device&) { return answersAsGpu() ? CL_LOCAL : CL_GLOBAL; }),
    query<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, [](const Device&) { return settings().limits.localBytes; }),
    constant<cl_bool, CL_FALSE>(CL_DEVICE_ERROR_CORRECTION_SUPPORT),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_HOST_UNIFIED_MEMORY),

    constant<size_t, 1>(CL_DEVICE_PROFILING_TIMER_RESOLUTION),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_ENDIAN_LITTLE),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_AVAILABLE),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_COMPILER_AVAILABLE),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_LINKER_AVAILABLE),
    constant<cl_device_exec_capabilities, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL>(CL_DEVICE_EXECUTION_CAPABILITIES),
    constant<cl_command_queue_properties, kQueueProperties>(CL_DEVICE_QUEUE_PROPERTIES),
    query<std::string>(CL_DEVICE_BUILT_IN_KERNELS, [](const Device&) { return ""; }),

    query<cl_platform_id>(CL_DEVICE_PLATFORM, [](const Device&) { return Platform::instance().handle(); }),
    trait<&DeviceTraits::name>(CL_DEVICE_NAME),
    query<std::string>(CL_DEVICE_VENDOR, [](const Device&) { return kVendor; }),
    query<std::string>(CL_DRIVER_VERSION, [](const Device&) { return version(); }),
    query<std::string>(CL_DEVICE_PROFILE, [](const Device&) { return kProfile; }),
    query<std::string>(CL_DEVICE_VERSION, [](const Device&) { return openClVersionText(); }),
    // The newest version that the device supports in full.
    query<std::string>(CL_DEVICE_OPENCL_C_VERSION, [](const Device&) { return "OpenCL C 1.2 Weft"; }),
    query<std::string>(CL_DEVICE_EXTENSIONS, [](const Device&) { return extensionNames(); }),
    constant<size_t, kPrintfBufferBytes>(CL_DEVICE_PRINTF_BUFFER_SIZE),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC),

    query<cl_device_id>(CL_DEVICE_PARENT_DEVICE,
                        [](const Device& d) { return d.isRoot() ? nullptr : d.partition().parent->handle(); }),
    query<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
                   [](const Device& d) { return d.computeUnits() == 1 ? 0 : d.computeUnits(); }),
    query<Properties>(CL_DEVICE_PARTITION_PROPERTIES, [](const Device& d) { return partitionSchemes(d); }),
    constant<cl_device_affinity_domain, 0>(CL_DEVICE_PARTITION_AFFINITY_DOMAIN),
    query<Properties>(CL_DEVICE_PARTITION_TYPE,
                      [](const Device& d) { return d.isRoot() ? Properties{0} : d.partition().properties; }),
    query<cl_uint>(CL_DEVICE_REFERENCE_COUNT, [](const Device& d) { return d.userRefs.load(); }),

    constant<cl_device_svm_capabilities, kSvm>(CL_DEVICE_SVM_CAPABILITIES),
    constant<size_t, kMaxProgramVariableBytes>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE),
    constant<size_t, kMaxProgramVariableBytes>(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE),
    constant<cl_device_atomic_capabilities, kAtomics>(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES),
    constant<cl_device_atomic_capabilities, kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM>(
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES),
    // Atomics that different threads update are faster on separate cache lines. One thread runs a whole group.
    trait<&DeviceTraits::cacheLineBytes>(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT),
    trait<&DeviceTraits::cacheLineBytes>(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT),
    constant<cl_uint, 0>(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT),
    query<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS, [](const Device&) { return maxSubGroups(); }),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT),
    query<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                  [](const Device& d) { return preferredGroupMultiple(d); }),
    query<Versions>(CL_DEVICE_OPENCL_C_ALL_VERSIONS, [](const Device&) { return languageVersions(); }),
    query<Versions>(CL_DEVICE_OPENCL_C_FEATURES, [](const Device&) { return languageFeatures(); }),
    // Weft has not been through Khronos' process, so this has the form of a version and names none.
    query<std::string>(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, [](const Device&) { return "v0000-01-01-00"; }),

    // Device-side queues and pipes are optional, and absent.
    constant<cl_device_device_enqueue_capabilities, 0>(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES),
    constant<cl_command_queue_properties, 0>(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES),
    constant<cl_uint, 0>(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE),
    constant<cl_uint, 0>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE),
    constant<cl_uint, 0>(CL_DEVICE_MAX_ON_DEVICE_QUEUES),
    constant<cl_uint, 0>(CL_DEVICE_MAX_ON_DEVICE_EVENTS),
    constant<cl_bool, CL_FALSE>(CL_DEVICE_PIPE_SUPPORT),
    constant<cl_uint, 0>(CL_DEVICE_MAX_PIPE_ARGS),
    constant<cl_uint, 0>(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS),
    constant<cl_uint, 0>(CL_DEVICE_PIPE_MAX_PACKET_SIZE),

    query<std::string>(CL_DEVICE_IL_VERSION, [](const Device&) { return ilNames(); }),
    query<std::span<const char* const>>(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR,
                                        [](const Device&) { return std::span(kSpirvInstructionSets); }),
    query<std::span<const char* const>>(CL_DEVICE_SPIRV_EXTENSIONS_KHR,
                                        [](const Device&) { return std::span(kSpirvExtensions); }),
    query<std::span<const spv::Capability>>(CL_DEVICE_SPIRV_CAPABILITIES_KHR,
                                            [](const Device&) { return std::span(kSpirvCapabilities); }),

    // OpenCL 1.2 has these through cl_khr_extended_versioning.
    query<cl_version>(CL_DEVICE_NUMERIC_VERSION, [](const Device&) { return openClVersion(); }),
    constant<cl_version, CL_MAKE_VERSION(1, 2, 0)>(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR),
    query<Versions>(CL_DEVICE_EXTENSIONS_WITH_VERSION, [](const Device&) { return extensionVersions(); }),
    query<Versions>(CL_DEVICE_ILS_WITH_VERSION, [](const Device&) { return ilVersions(); }),
    constant<NoVersions, NoVersions{}>(CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION),

    // cl_khr_device_uuid
    trait<&DeviceTraits::uuid>(CL_DEVICE_UUID_KHR),
    query<Uuid>(CL_DRIVER_UUID_KHR, [](const Device&) { return driverUuid(); }),
    constant<cl_bool, CL_FALSE>(CL_DEVICE_LUID_VALID_KHR),
    constant<Luid, Luid{}>(CL_DEVICE_LUID_KHR),
    constant<cl_uint, 0>(CL_DEVICE_NODE_MASK_KHR),

    // cl_ext_float_atomics
    constant<cl_bitfield, kRealAtomics>(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT),
    constant<cl_bitfield, kRealAtomics>(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT),
    constant<cl_bitfield, kRealAtomics>(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT),

    // cl_khr_integer_dot_product. No form is promised to be faster than the same arithmetic written out.
    constant<cl_bitfield, kDotProducts>(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR),
    constant<DotProductSpeed, DotProductSpeed{}>(CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR),
    constant<DotProductSpeed, DotProductSpeed{}>(
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR),

    // cl_intel_unified_shared_memory
    constant<cl_bitfield, kUnifiedAccess>(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL),
    constant<cl_bitfield, kUnifiedAccess>(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL),
    constant<cl_bitfield, kUnifiedAccess>(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL),
    constant<cl_bitfield, kUnifiedAccess>(CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL),
    constant<cl_bitfield, kUnifiedAccess>(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL),

    // cl_intel_required_subgroup_size
    query<std::vector<size_t>>(CL_DEVICE_SUB_GROUP_SIZES_INTEL, [](const Device&) { return subGroupSizes(); }),
};

// cl_nv_device_attribute_query. Khronos' headers lack these.
constexpr cl_device_info kAsyncEngineCount = 0x4007;
constexpr cl_device_info kPciBusId = 0x4008;
constexpr cl_device_info kPciSlotId = 0x4009;
constexpr cl_device_info kPciDomainId = 0x400a;

constexpr Query<Card> kCardQueries[] = {
    query<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, [](const Card& c) { return c.capabilityMajor; }),
    query<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, [](const Card& c) { return c.capabilityMinor; }),
    query<cl_uint>(CL_DEVICE_REGISTERS_PER_BLOCK_NV, [](const Card& c) { return c.registersPerGroup; }),
    constant<cl_uint, kWarpSize>(CL_DEVICE_WARP_SIZE_NV),
    constant<cl_bool, CL_TRUE>(CL_DEVICE_GPU_OVERLAP_NV),
    constant<cl_bool, CL_FALSE>(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV),
    constant<cl_bool, CL_FALSE>(CL_DEVICE_INTEGRATED_MEMORY_NV),
    query<cl_uint>(kAsyncEngineCount, [](const Card& c) { return c.copyEngines; }),
    constant<cl_uint, 0>(kPciBusId),
    constant<cl_uint, 0>(kPciSlotId),
    constant<cl_uint, 0>(kPciDomainId),
};

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info parameter, size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call&) {
    const Device& asked = checked<Device>(device);
    if (settings().card && std::ranges::count(kCardQueries, parameter, &Query<Card>::parameter) != 0)
      answer(kCardQueries, *settings().card, parameter, {size, value, sizeReturned});
    else
      answer(kDeviceQueries, asked, parameter, {size, value, sizeReturned});
  });
}

}  // namespace

void addDeviceInfoCalls(cl_icd_dispatch& table) { table.clGetDeviceInfo = clGetDeviceInfo; }

}  // namespace weft::api
