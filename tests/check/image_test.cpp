// Images that a kernel both reads and writes, and reads and writes of halves and of blocks.
#include "check/fixture.hpp"

namespace weft::test {
namespace {

class Images : public CheckFixture {
 protected:
  static constexpr cl_image_format kFloats{CL_R, CL_FLOAT};
  static constexpr cl_image_format kHalves{CL_RG, CL_HALF_FLOAT};
};

TEST_F(Images, OnlyTheImageFenceOrdersThoseThatAreReadAndWritten) {
  const auto findings = run(R"(
    kernel void k(read_write image2d_t image, global float* out) {
      int i = get_global_id(0);
      write_imagef(image, (int2)(i, 0), i);
      barrier(CLK_IMAGE_MEM_FENCE);
      write_imagef(image, (int2)(i, 1), read_imagef(image, (int2)(7 - i, 0)));  // ! data-race
      barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
      out[i] = read_imagef(image, (int2)(7 - i, 1)).x;  // ! data-race
    })",
                            {{8}, {8}}, image(kFloats, 8, 2), zeros(32));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("the barrier between them lacks only CLK_IMAGE_MEM_FENCE")));
}

TEST_F(Images, EitherFenceOrdersThoseThatAreOnlyWrittenAndTheImageFenceOrdersNoBuffer) {
  run(R"(
    kernel void k(write_only image2d_t image, global int* out) {
      int i = get_global_id(0);
      write_imagef(image, (int2)(i, 0), i);
      barrier(CLK_GLOBAL_MEM_FENCE);
      write_imagef(image, (int2)(7 - i, 0), i);
      out[i] = i;  // ! data-race
      barrier(CLK_IMAGE_MEM_FENCE);
      write_imagef(image, (int2)(i, 0), i);
      out[7 - i] = i;  // ! data-race
    })",
      {{8}, {8}}, image(kFloats, 8, 1), zeros(32));
}

TEST_F(Images, AWorkItemNeedsAFenceToReadWhatItHasWritten) {
  const auto findings = run(R"(
    kernel void k(read_write image2d_t image, global float* out) {
      int2 at = (int2)(get_global_id(0), 0);
      write_imagef(image, at, read_imagef(image, at) + 1);
      atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
      write_imagef(image, at, read_imagef(image, at) + 1);  // ! data-race
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      out[at.x] = read_imagef(image, at + (int2)(0, 1)).x;
      out[at.x] += read_imagef(image, at).x;  // ! data-race
    })",
                            {{8}}, image(kFloats, 8, 2), zeros(32));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("which it has written itself")));
  run(R"(
    kernel void k(read_write image2d_t image) {
      int2 at = (int2)(get_global_id(0), 0);
      write_imagef(image, at, 1);
      barrier(CLK_IMAGE_MEM_FENCE);
      write_imagef(image, at, read_imagef(image, at));
    })",
      {{16}, {8}}, image(kFloats, 16, 1));
}

TEST_F(Images, BlocksAreCheckedWordByWord) {
  run(R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void k(read_only image2d_t words, read_only image2d_t bytes, read_only image2d_t wide, write_only image2d_t out) {
      uint2 rows = intel_sub_group_block_read2(words, (int2)(-8, 1));
      rows.x += intel_sub_group_block_read(bytes, (int2)(0, 5));
      rows.y += intel_sub_group_block_read(bytes, (int2)(4, 0));  // ! image-bounds
      rows.y += intel_sub_group_block_read(wide, (int2)0);  // ! image-type
      intel_sub_group_block_write2(out, (int2)(get_global_id(0) / 8 * 32, 0), rows);
      intel_sub_group_block_write(out, (int2)(get_global_id(0) / 8 * 28, 2), (uint)get_global_id(0));  // ! data-race
    })",
      {{16}, {8}}, image(kFloats, 4, 2), image({CL_R, CL_UNORM_INT8}, 30, 1), image({CL_RG, CL_FLOAT}, 8, 1),
      image(kFloats, 12, 3));
  run(R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void k(read_only image2d_t blank, write_only image2d_t out) {
      uint word = intel_sub_group_block_read(blank, (int2)0);
      intel_sub_group_block_write(out, (int2)(32, 0), word);
      intel_sub_group_block_write(out, (int2)0, word);  // ! uninitialized
    })",
      {{8}, {8}}, image(kFloats, 8, 1, true), image(kFloats, 8, 1));
}

TEST_F(Images, ThatAreReadAndWrittenKeepToTheirFlags) {
  const auto withFlags = [&](cl_mem_flags flags) {
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D, 1};
    float texel = 0;
    return Owned<cl_mem>(
        clCreateImage(session.context(), flags | CL_MEM_COPY_HOST_PTR, &kFloats, &shape, &texel, nullptr));
  };
  run(R"(
    kernel void k(read_write image1d_t in, read_write image1d_t out) {
      float4 color = read_imagef(in, 0);
      color += read_imagef(out, 0);  // ! access-mode
      write_imagef(in, 0, color);  // ! access-mode
    })",
      {{1}}, withFlags(CL_MEM_READ_ONLY), withFlags(CL_MEM_WRITE_ONLY));
}

TEST_F(Images, OfHalvesHaveTypesValuesAndUnsetComponents) {
  const auto findings = run(R"(
    kernel void k(read_only image2d_t floats, read_only image2d_t blank, write_only image2d_t out) {
      int i = get_global_id(0);
      half4 color = read_imageh(floats, (int2)0);  // ! image-type
      half4 unset = read_imageh(blank, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP, (float2)1);
      write_imageh(out, (int2)(0, 0), (half4)(color.xy, unset.xy));
      write_imageh(out, (int2)(1, 0), (half4)(unset.zw, i, i));
      write_imageh(out, (int2)(2, 0), (half4)(0, i, 0, 0));  // ! data-race
      write_imageh(out, (int2)(i, 1), unset.zyzz);  // ! uninitialized
    })",
                            {{2}}, image(kFloats, 1, 1), image(kHalves, 2, 2, true), image(kHalves, 3, 2));
  EXPECT_THAT(findings, Contains(AllOf(HasSubstr("read_imageh does not suit"), HasSubstr("use read_imagef"))));
}

}  // namespace
}  // namespace weft::test
