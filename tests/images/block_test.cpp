// The image forms of cl_intel_subgroups' block reads and writes.
#include <algorithm>
#include <cstring>

#include "fixture.hpp"

namespace weft::test {
namespace {

using Corner = std::array<cl_int, 2>;

class Blocks : public ImageTest {
 protected:
  static constexpr int kLanes = 8;
  static constexpr Format kFormats[] = {kRgba8, {CL_R, CL_HALF_FLOAT}, {CL_R, CL_UNSIGNED_INT8}};

  // Each sub-group has a corner, and each work-item 8 words, of which a block has `rows`.
  Owned<cl_kernel> blockKernel(const std::string& access, int rows, const std::string& statement) const {
    const std::string count = rows == 1 ? "" : std::to_string(rows);
    return kernel(build("#define READ intel_sub_group_block_read" + count +
                            "\n#define WRITE intel_sub_group_block_write" + count + "\n#define WORDS *(global uint" +
                            count + "*)(words + get_global_id(0))\n" +
                            "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(" + access +
                            " image2d_t image, global const int2* corners, global uint8* words) {\n"
                            "  int2 corner = corners[get_global_id(0) / 8];\n" +
                            statement + ";\n}",
                        "-cl-std=CL3.0"));
  }
};

TEST_F(Blocks, ReadsStartAtAnyByteAndRepeatTheEdge) {
  const std::vector<Corner> corners{{0, 0},       {5, 1}, {-6, -3}, {30, 7}, {150, 2}, {INT32_MIN, -100},
                                    {9999, 9999}, {8, 2}};
  for (const int rows : {1, 2, 4, 8}) {
    const Owned<cl_kernel> reader =
        blockKernel(rows == 2 ? "read_write" : "read_only", rows, "WORDS = READ(image, corner)");
    for (const Format& format : kFormats) {
      const ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE2D, format, {rows == 4 ? 1u : 43u, 11, 1});
      std::vector<uint8_t> bytes(corners.size() * kLanes * 32);
      run(reader, {{corners.size() * kLanes}, {2 * kLanes}}, upload(image), corners, bytes);
      const auto texelBytes = static_cast<int64_t>(format.texelBytes());
      for (size_t item = 0; item < corners.size() * kLanes; ++item) {
        for (int byte = 0; byte < 4 * rows; ++byte) {
          const int64_t x = corners[item / kLanes][0] + static_cast<int64_t>(item % kLanes * 4) + byte % 4;
          const int64_t within = (x % texelBytes + texelBytes) % texelBytes;
          const Int3 texel{std::clamp<int64_t>((x - within) / texelBytes, 0, image.size[0] - 1),
                           std::clamp(corners[item / kLanes][1] + byte / 4, 0, 10), 0};
          ASSERT_EQ(bytes[item * 32 + byte], image.bytes[image.offsetOf(texel) + within])
              << describe(image) << ", work-item " << item << ", byte " << byte;
        }
      }
    }
  }
}

TEST_F(Blocks, WritesDropWhatFallsOutside) {
  const std::vector<Corner> corners{{-8, -1}, {4, 8}, {36, 16}, {160, 0}, {INT32_MIN, 0}, {0, 99}};
  for (const int rows : {1, 2, 4, 8}) {
    const Owned<cl_kernel> writer =
        blockKernel(rows == 2 ? "read_write" : "write_only", rows, "WRITE(image, corner, WORDS)");
    for (const Format& format : kFormats) {
      ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE2D, format, {43, 19, 1});
      const Owned<cl_mem> memory = upload(image);
      std::vector<uint8_t> bytes(corners.size() * kLanes * 32);
      for (uint8_t& byte : bytes) byte = below(256);
      run(writer, {{corners.size() * kLanes}, {2 * kLanes}}, memory, corners, bytes);
      const auto rowBytes = static_cast<int64_t>(43 * format.texelBytes());
      for (size_t item = 0; item < corners.size() * kLanes; ++item) {
        for (int byte = 0; byte < 4 * rows; ++byte) {
          const int64_t x = corners[item / kLanes][0] + static_cast<int64_t>(item % kLanes * 4) + byte % 4;
          const int64_t y = corners[item / kLanes][1] + byte / 4;
          if (x >= 0 && x < rowBytes && y >= 0 && y < 19) image.bytes[y * rowBytes + x] = bytes[item * 32 + byte];
        }
      }
      EXPECT_EQ(download(memory, image), image.bytes) << describe(image) << ", rows " << rows;
    }
  }
}

}  // namespace
}  // namespace weft::test
