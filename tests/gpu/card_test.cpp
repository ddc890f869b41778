// What WEFT_IMITATE=nvidia adds to the warps. The expected values are an H200's.
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "support/session.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Ints = std::vector<cl_int>;

class Card : public testing::Test {
 protected:
  template <class T>
  T info(cl_device_info name) const {
    T value{};
    check(clGetDeviceInfo(session.device(), name, sizeof value, &value, nullptr));
    return value;
  }

  std::vector<cl_long> converted(const std::string& real, const std::string& conversion) const {
    const std::vector<double> in{NAN, INFINITY, -200, 300, 70000, -3e9};
    std::vector<cl_long> out(in.size());
    session.run("kernel void k(global double* in, global long* out) { int i = get_global_id(0); out[i] = " +
                    conversion + "((" + real + ")in[i]); }",
                {{in.size()}}, in, out);
    return out;
  }

  const Session session;
};

TEST_F(Card, HasItsLimitsAndAttributesUnderWeftsName) {
  using Text = std::array<char, 4096>;
  EXPECT_EQ(info<cl_device_type>(CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  EXPECT_THAT((info<std::array<size_t, 3>>(CL_DEVICE_MAX_WORK_ITEM_SIZES)), ElementsAre(1024, 1024, 64));
  EXPECT_EQ(info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), 49152);
  EXPECT_EQ(info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN), 4096);
  EXPECT_EQ(info<cl_uint>(CL_DEVICE_WARP_SIZE_NV), 32);
  EXPECT_EQ(info<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV), 9);
  EXPECT_THAT(info<Text>(CL_DEVICE_EXTENSIONS).data(), HasSubstr("cl_nv_device_attribute_query"));
  EXPECT_THAT(info<Text>(CL_DEVICE_VENDOR).data(), HasSubstr("Weft"));
}

TEST_F(Card, RefusesWhatIsPastItsLimits) {
  const auto failsWith = [](cl_int code) { return ThrowsMessage<std::exception>(HasSubstr(std::to_string(code))); };
  EXPECT_THAT([&] { session.run("kernel void k() {}", {{1, 1, 128}, {1, 1, 128}}); },
              failsWith(CL_INVALID_WORK_ITEM_SIZE));
  EXPECT_THAT([&] { session.run("kernel void k(local int* l) {}", {{1}}, Local{49156}); },
              failsWith(CL_OUT_OF_RESOURCES));
  const auto buffer = session.buffer(Ints(256).data(), 1024);
  const cl_buffer_region region{256, 4};
  cl_int status = CL_SUCCESS;
  clCreateSubBuffer(buffer.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  EXPECT_EQ(status, CL_MISALIGNED_SUB_BUFFER_OFFSET);
}

TEST_F(Card, TakesItsCompilersOptions) {
  const std::string source = "kernel void k() {}";
  EXPECT_NO_THROW(session.build(source, "-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-arch sm_90 -cl-nv-opt-level=3"));
  EXPECT_THROW(session.build(source, "-cl-nv-no-such-option"), std::exception);
}

TEST_F(Card, SaturatesConversions) {
  EXPECT_THAT(converted("float", "(char)"), ElementsAre(0, -1, 56, 44, -1, 0));
  EXPECT_THAT(converted("float", "convert_char"), ElementsAre(0, 127, -128, 127, 127, -128));
  EXPECT_THAT(converted("float", "(ushort)"), ElementsAre(0, 65535, 0, 300, 65535, 0));
  EXPECT_THAT(converted("float", "convert_int"), ElementsAre(0, INT32_MAX, -200, 300, 70000, INT32_MIN));
  EXPECT_THAT(converted("float", "(long)"), ElementsAre(INT64_MIN, INT64_MAX, -200, 300, 70000, -3000000000));
  EXPECT_THAT(converted("double", "(uint)"), ElementsAre(2147483648, UINT32_MAX, 0, 300, 70000, 0));
}

TEST_F(Card, LeavesNewMemoryUncleared) {
  const Owned<cl_mem> fresh(clCreateBuffer(session.context(), 0, 256, nullptr, nullptr));
  Ints seen(64);
  session.run("kernel void k(global int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }",
              {{64}}, fresh, seen);
  EXPECT_EQ(std::ranges::count(seen, 0), 0);
}

TEST_F(Card, RunsEachGroupOnceAndOutOfOrder) {
  Ints order(100, -1);
  session.run(R"(
    kernel void k(global int* order, global int* next) {
      local int turn;
      if (get_local_id(0) == 0) turn = atomic_inc(next);
      barrier(CLK_LOCAL_MEM_FENCE);
      order[turn] = get_group_id(0);
    })",
              {{6400}, {64}}, order, Ints(1));
  int followers = 0;
  for (size_t turn = 1; turn < order.size(); ++turn) followers += order[turn] == order[turn - 1] + 1;
  EXPECT_LT(followers, 20);
  std::ranges::sort(order);
  for (int group = 0; group < 100; ++group) ASSERT_EQ(order[group], group);
}

}  // namespace
}  // namespace weft::test
