// A kernel gives the same bytes from its source and from the module that Clang makes of it.
#include <gtest/gtest.h>

#include <numeric>

#include "spirv/modules.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

constexpr size_t kItems = 64;

struct Topic {
  const char* name;
  const char* body;  // has `i`, `x`, `near` and `picture`, and writes the sixteen floats at `o`
};

constexpr Topic kTopics[] = {
    {"math", R"(int e; float c; o[0] = sin(x) + pow(x, 1.5f); o[1] = frexp(x, &e) + e; o[2] = sincos(x, &c) + c;
                o[3] = ldexp(x, i % 5) + pown(x, -2); o[4] = length((float3)(x, 1, 2)); o[5] = dot((float4)x, (float4)(1, 2, 3, 4));
                o[6] = clamp(x, 3.0f, 9.0f) + smoothstep(0.0f, 20.0f, x); o[7] = isnan(sqrt(x - 5)) + ilogb(x + 1);)"},
    {"integers",
     R"(o[0] = abs(i - 30) + mul_hi(i << 26, -77); o[1] = clz((uint)i) + popcount(i); o[2] = rotate(i, 3) % 7;
                    o[3] = add_sat((char)(i * 2), (char)99); o[4] = upsample((char)-i, (uchar)i); o[5] = max(i - 9, 3) / (i | 1);)"},
    {"conversions",
     R"(o[0] = convert_int_rtp(x); o[1] = convert_uchar_sat(i * 9 - 40); o[2] = convert_float_rtz(0x7fffff7f - i);
                       o[3] = convert_char_sat_rte(x * 9); vstore_half_rtp(x, 8, (global half*)o); o[5] = vload_half(8, (global half*)o);)"},
    {"memory",
     R"(float row[8]; for (int n = 0; n < 8; ++n) row[n] = x * n; vstore3(vload3(1, row), 0, o); o[4] = row[i % 8];
                  near[get_local_id(0)] = i; barrier(CLK_LOCAL_MEM_FENCE); o[5] = near[15 - get_local_id(0)];)"},
    {"atomics",
     R"(near[get_local_id(0)] = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(near, i); atomic_cmpxchg(near + 1, 0, 5);
                   atomic_xor(near + 2, i * i); barrier(CLK_LOCAL_MEM_FENCE); o[0] = near[0]; o[1] = near[1]; o[2] = near[2];)"},
    // Clang 22 makes invalid modules of these.
    {"quirks", R"(o[0] = any((int2)(i - 9, 3)) + 2 * all((char3)(-1, i - 30, -2)); o[1] = middle[i % 2];)"},
    {"groups",
     R"(o[0] = work_group_reduce_add(i); o[1] = work_group_scan_exclusive_max(x + 1) > 3; o[2] = work_group_broadcast(x, 3);
                  o[3] = get_sub_group_local_id() + get_num_groups(0); o[4] = sub_group_reduce_add(i); o[5] = sub_group_any(i == 3);)"},
    {"images", R"(const sampler_t s = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
                  vstore4(read_imagef(picture, s, (float2)(x / 9, 0.3f)), 0, o); o[4] = read_imagef(picture, (int2)(i % 8, 1)).y;
                  o[5] = get_image_width(picture) + 100 * get_image_height(picture);)"},
};

class SpirvParity : public testing::TestWithParam<std::tuple<Topic, const char*>> {
 protected:
  std::vector<uint32_t> resultsOf(const std::string& program) const {
    std::vector<float> texels(size_t{8} * 4 * 4);
    std::iota(texels.begin(), texels.end(), 1);
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    const Owned<cl_mem> picture(
        clCreateImage(session.context(), CL_MEM_COPY_HOST_PTR, &format, &description, texels.data(), nullptr));
    std::vector<uint32_t> results(16 * kItems);
    session.run(Session::kernel(session.build(program, "-cl-std=CL3.0")), {{kItems}, {16}}, results, Local{64},
                picture);
    return results;
  }

  Session session;
};

TEST_P(SpirvParity, GivesTheBytesOfTheSource) {
  const auto& [topic, level] = GetParam();
  const std::string source = std::string(R"(
    int table[] = {3, 1, 4, 1, 5, 9};
    global int* middle = table + 4;
    kernel void k(global float* out, local int* near, read_only image2d_t picture) {
      const int i = get_global_id(0);
      const float x = i * 0.37f;
      global float* o = out + 16 * i;)") +
                             topic.body + "}";
  const std::vector<uint32_t> expected = resultsOf(source);
  ASSERT_NE(expected, std::vector<uint32_t>(expected.size()));
  EXPECT_EQ(resultsOf(compileToSpirv(source, std::string("-cl-std=CL2.0 -") + level)), expected);
}

INSTANTIATE_TEST_SUITE_P(Topics, SpirvParity, testing::Combine(testing::ValuesIn(kTopics), testing::Values("O0", "O2")),
                         [](const auto& info) {
                           return std::get<0>(info.param).name + std::string(std::get<1>(info.param));
                         });

}  // namespace
}  // namespace weft::test
