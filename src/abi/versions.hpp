// The one table of what each version of the device offers: extensions and features here, and the rest of the host's
// API in api_versions.hpp.
#pragma once

#include <cstdint>
#include <ranges>
#include <string_view>

namespace weft {

// Of OpenCL, numbered as __OPENCL_VERSION__ is. The device answers as 1.2, 3.0 or 3.1.
enum class Version : uint16_t { k12 = 120, k20 = 200, k21 = 210, k22 = 220, k30 = 300, k31 = 310 };

struct Offer {
  enum Kind : uint8_t {
    ForHost,    // an extension that kernels do not see
    Extension,  // one that has a macro in every version of OpenCL C
    Feature,    // of OpenCL C 2.0 and later, with a macro there
  };

  std::string_view name;
  Kind kind;
  Version since;                  // the first version of the device that has it
  bool isInEveryDialect = false;  // a feature whose macro OpenCL C 1.x has too
};

namespace offer_table {

using enum Offer::Kind;
using enum Version;

inline constexpr Offer kRows[] = {
    {"cl_khr_icd", ForHost, k12},
    {"cl_khr_create_command_queue", ForHost, k12},
    {"cl_khr_extended_versioning", ForHost, k12},
    {"cl_khr_device_uuid", ForHost, k12},
    {"cl_khr_fp64", Extension, k12},
    {"cl_khr_byte_addressable_store", Extension, k12},
    {"cl_khr_global_int32_base_atomics", Extension, k12},
    {"cl_khr_global_int32_extended_atomics", Extension, k12},
    {"cl_khr_local_int32_base_atomics", Extension, k12},
    {"cl_khr_local_int32_extended_atomics", Extension, k12},
    {"cl_khr_int64_base_atomics", Extension, k12},
    {"cl_khr_int64_extended_atomics", Extension, k12},
    {"cl_khr_3d_image_writes", Extension, k12},
    {"cl_khr_image2d_from_buffer", Extension, k12},
    {"cl_khr_depth_images", Extension, k12},
    {"cl_khr_mipmap_image", Extension, k12},
    {"cl_khr_mipmap_image_writes", Extension, k12},
    {"cl_weft_sampler_state", Extension, k12},
    // OpenCL C 3.0
    {"__opencl_c_int64", Feature, k30},
    {"__opencl_c_fp64", Feature, k30},
    {"__opencl_c_images", Feature, k30},
    {"__opencl_c_3d_image_writes", Feature, k30},
    {"__opencl_c_generic_address_space", Feature, k30},
    {"__opencl_c_program_scope_global_variables", Feature, k30},
    {"__opencl_c_work_group_collective_functions", Feature, k30},
    // Atomics
    {"__opencl_c_atomic_order_acq_rel", Feature, k30},
    {"__opencl_c_atomic_order_seq_cst", Feature, k30},
    {"__opencl_c_atomic_scope_device", Feature, k30},
    {"__opencl_c_atomic_scope_all_devices", Feature, k30},
    {"cl_ext_float_atomics", Extension, k30},
    {"__opencl_c_ext_fp16_global_atomic_load_store", Feature, k30},
    {"__opencl_c_ext_fp16_global_atomic_add", Feature, k30},
    {"__opencl_c_ext_fp16_global_atomic_min_max", Feature, k30},
    {"__opencl_c_ext_fp16_local_atomic_load_store", Feature, k30},
    {"__opencl_c_ext_fp16_local_atomic_add", Feature, k30},
    {"__opencl_c_ext_fp16_local_atomic_min_max", Feature, k30},
    {"__opencl_c_ext_fp32_global_atomic_add", Feature, k30},
    {"__opencl_c_ext_fp32_global_atomic_min_max", Feature, k30},
    {"__opencl_c_ext_fp32_local_atomic_add", Feature, k30},
    {"__opencl_c_ext_fp32_local_atomic_min_max", Feature, k30},
    {"__opencl_c_ext_fp64_global_atomic_add", Feature, k30},
    {"__opencl_c_ext_fp64_global_atomic_min_max", Feature, k30},
    {"__opencl_c_ext_fp64_local_atomic_add", Feature, k30},
    {"__opencl_c_ext_fp64_local_atomic_min_max", Feature, k30},
    // Sub-groups
    {"__opencl_c_subgroups", Feature, k30},
    {"cl_khr_subgroups", Extension, k30},
    {"cl_khr_subgroup_extended_types", Extension, k30},
    {"cl_khr_subgroup_non_uniform_vote", Extension, k30},
    {"cl_khr_subgroup_ballot", Extension, k30},
    {"cl_khr_subgroup_non_uniform_arithmetic", Extension, k30},
    {"cl_khr_subgroup_shuffle", Extension, k30},
    {"cl_khr_subgroup_shuffle_relative", Extension, k30},
    {"cl_khr_subgroup_clustered_reduce", Extension, k30},
    {"cl_khr_subgroup_rotate", Extension, k30},
    {"cl_intel_subgroups", Extension, k30},
    {"cl_intel_required_subgroup_size", Extension, k30},
    // Arithmetic
    {"cl_khr_fp16", Extension, k30},
    {"cl_khr_extended_bit_ops", Extension, k30},
    {"cl_khr_integer_dot_product", Extension, k30},
    {"__opencl_c_integer_dot_product_input_4x8bit", Feature, k30, /*isInEveryDialect=*/true},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", Feature, k30, /*isInEveryDialect=*/true},
    // Images
    {"__opencl_c_read_write_images", Feature, k30},
    {"cl_khr_srgb_image_writes", Extension, k30},
    {"cl_ext_image_from_buffer", ForHost, k30},
    {"cl_ext_image_requirements_info", ForHost, k30},
    // Shared memory and launches
    {"cl_khr_suggested_local_work_size", ForHost, k30},
    {"cl_intel_unified_shared_memory", ForHost, k30},
    // SPIR-V; spirv_offers.hpp has the rest
    {"cl_khr_il_program", ForHost, k30},
    {"cl_khr_spirv_queries", ForHost, k30},
    {"cl_khr_spirv_linkonce_odr", ForHost, k30},
    {"cl_khr_spirv_no_integer_wrap_decoration", ForHost, k30},
    {"cl_khr_expect_assume", Extension, k30},
};

}  // namespace offer_table

inline auto offersOf(Version device) {
  return std::views::filter(offer_table::kRows, [device](const Offer& offer) { return offer.since <= device; });
}

}  // namespace weft
