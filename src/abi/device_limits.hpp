// What the device promises: the queries report these, and the compiler and the entry points enforce them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft {

inline constexpr size_t kMaxWorkGroupSize = 4096;  // in all, and along each dimension
inline constexpr size_t kMaxLocalBytes = 256 << 10;
inline constexpr size_t kMaxConstantBytes = 16 << 20;
inline constexpr unsigned kMaxConstantArgs = 256;
inline constexpr size_t kMaxParameterBytes = 4096;
inline constexpr size_t kPrintfBufferBytes = 4 << 20;

inline constexpr unsigned kMaxReadImageArgs = 128;
inline constexpr unsigned kMaxWriteImageArgs = 128;
inline constexpr unsigned kMaxSamplers = 128;
inline constexpr size_t kMaxImage2dSize = 16384;  // also the width of a 1D image
inline constexpr size_t kMaxImage3dSize = 2048;
inline constexpr size_t kMaxImageArraySize = 2048;
inline constexpr size_t kMaxImageBufferTexels = size_t{1} << 27;
// In texels, for 2D images made from buffers.
inline constexpr unsigned kImagePitchAlignment = 1;
inline constexpr unsigned kImageBaseAlignment = 1;

struct Extension {
  std::string_view name;
  bool inKernels;  // OpenCL C has a macro of this name
};

inline constexpr Extension kExtensions[] = {
    {"cl_khr_icd", false},
    {"cl_khr_create_command_queue", false},
    {"cl_khr_extended_versioning", false},
    {"cl_khr_device_uuid", false},
    {"cl_khr_fp64", true},
    {"cl_khr_byte_addressable_store", true},
    {"cl_khr_global_int32_base_atomics", true},
    {"cl_khr_global_int32_extended_atomics", true},
    {"cl_khr_local_int32_base_atomics", true},
    {"cl_khr_local_int32_extended_atomics", true},
    {"cl_khr_int64_base_atomics", true},
    {"cl_khr_int64_extended_atomics", true},
    {"cl_khr_3d_image_writes", true},
    {"cl_khr_image2d_from_buffer", true},
    {"cl_khr_depth_images", true},
    {"cl_khr_mipmap_image", true},
    {"cl_khr_mipmap_image_writes", true},
    {"cl_weft_sampler_state", true},
};

}  // namespace weft
