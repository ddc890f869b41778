// Images that one kernel both reads and writes.
#include <cstring>
#include <numeric>

#include "fixture.hpp"

namespace weft::test {
namespace {

constexpr const char* kStandard = "-cl-std=CL3.0";

using ReadWrite = ImageTest;

TEST_F(ReadWrite, EveryFormatIsListed) {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE3D, 0, nullptr, &count));
  EXPECT_EQ(count, formats(CL_MEM_OBJECT_IMAGE3D).size());
}

// The reads are at one place throughout, so a pass that took the image to be unchanging would make one of them all.
TEST_F(ReadWrite, AWorkItemSeesItsOwnWritesAfterAFence) {
  const std::pair<cl_mem_object_type, Format> cases[] = {{CL_MEM_OBJECT_IMAGE1D, {CL_R, CL_UNSIGNED_INT8}},
                                                         {CL_MEM_OBJECT_IMAGE1D_BUFFER, {CL_RGBA, CL_SIGNED_INT16}},
                                                         {CL_MEM_OBJECT_IMAGE1D_ARRAY, {CL_RG, CL_HALF_FLOAT}},
                                                         {CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, CL_FLOAT}},
                                                         {CL_MEM_OBJECT_IMAGE2D, {CL_DEPTH, CL_FLOAT}},
                                                         {CL_MEM_OBJECT_IMAGE2D_ARRAY, {CL_DEPTH, CL_FLOAT}},
                                                         {CL_MEM_OBJECT_IMAGE2D_ARRAY, {CL_ABGR, CL_UNSIGNED_INT16}},
                                                         {CL_MEM_OBJECT_IMAGE3D, kRedFloat}};
  for (const auto& [type, format] : cases) {
    ReferenceImage image = randomImage(type, format, {37, 3, 2});
    const Owned<cl_mem> memory = upload(image);
    run(kernelFor(image, R"(
          kernel void k(read_write IMAGE image, int turns) {
            int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
            for (int turn = 0; turn < turns && at.x < get_image_width(image); ++turn) {
              WRITE(image, AT(at), COLOR(READ(image, AT(at))) + 1);
              atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
            }
          })",
                  kStandard),
        {{40, image.size[1], image.size[2]}}, memory, 3);
    for (size_t offset = 0; offset < image.bytes.size(); offset += format.texelBytes()) {
      for (int turn = 0; turn < 3; ++turn) {
        Color color = format.decode(&image.bytes[offset]);
        for (double& component : color) ++component;
        std::ranges::copy(format.encode(color), &image.bytes[offset]);
      }
    }
    EXPECT_EQ(download(memory, image), image.bytes) << describe(image);
  }
}

// All of a group read its first texel, which is the same for them only between two barriers.
TEST_F(ReadWrite, AGroupSeesItsWritesAfterABarrier) {
  std::vector<cl_uint> texels(4 * 48);
  std::iota(texels.begin(), texels.end(), 1);
  std::vector<cl_uint> expected = texels;
  for (int turn = 0; turn < 5; ++turn) {
    const std::vector<cl_uint> before = expected;
    for (size_t i = 0; i < before.size(); ++i) expected[i] = before[i / 48 * 48 + (i + 19) % 48] + before[i / 48 * 48];
  }
  const Owned<cl_mem> image =
      create({CL_R, CL_UNSIGNED_INT32}, {CL_MEM_OBJECT_IMAGE2D, 48, 4}, CL_MEM_USE_HOST_PTR, texels.data());
  run(kernel(build(R"(
        kernel void k(read_write image2d_t image) {
          int x = get_local_id(0), y = get_group_id(1);
          for (int turn = 0; turn < 5; ++turn) {
            uint4 sum = read_imageui(image, (int2)((x + 19) % 48, y)) + read_imageui(image, (int2)(0, y));
            barrier(CLK_IMAGE_MEM_FENCE);
            write_imageui(image, (int2)(x, y), sum);
            work_group_barrier(CLK_IMAGE_MEM_FENCE);
          }
        })",
                   kStandard)),
      {{48, 4}, {48, 1}}, image);
  EXPECT_EQ(texels, expected);
}

TEST_F(ReadWrite, MipLevelsAreWrittenAndSampled) {
  const Owned<cl_mem> image = create(kRedFloat, {CL_MEM_OBJECT_IMAGE2D, 32, 2, 0, 0, 0, 0, 2});
  std::vector<float> out(16);
  run(kernel(build(R"(
        kernel void k(read_write image2d_t image, sampler_t sampler, global float* out) {
          int x = get_global_id(0);
          write_imagef(image, (int2)(x, 0), 1, x + get_image_num_mip_levels(image));
          atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
          out[x] = read_imagef(image, sampler, (float2)((x + 0.5f) / 16, 0.5f), 1.0f).x;
        })",
                   kStandard)),
      {{16}}, image, makeSampler({.normalized = true}), out);
  for (int x = 0; x < 16; ++x) EXPECT_EQ(out[x], x + 2);
}

}  // namespace
}  // namespace weft::test
