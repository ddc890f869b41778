// What the device promises: the queries report these, and the compiler and the entry points enforce them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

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

// Of the program-scope variables of one program, together.
inline constexpr size_t kMaxProgramVariableBytes = size_t{1} << 30;
inline constexpr std::array<uint32_t, 3> kSubGroupSizes{8, 16, 32};
// As a GPU, this many work-items run in step.
inline constexpr uint32_t kWarpSize = 32;

}  // namespace weft
