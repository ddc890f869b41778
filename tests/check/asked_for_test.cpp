// nan and unwritten, which WEFT_CHECK must name. tests/cli has leak, as that is found when a process ends.
#include <cmath>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

using AskedForNan = CheckFixture;
using Reals = std::vector<float>;

TEST_F(AskedForNan, IsTheFirstOperationWithItsOperands) {
  const auto findings = run(R"(
    kernel void k(global float* data) {
      int i = get_global_id(0);
      float root = sqrt(data[i] - 1);  // ! nan
      data[i] = fma(root, 2, 1) / 3;
    })",
                            {{4}}, Reals{4, 2, 0.5f, 1});
  EXPECT_THAT(findings, ElementsAre(AllOf(HasSubstr("sqrt(-0.5) gives NaN, which reaches `data`"),
                                          HasSubstr(R"("work_item":[2,0,0])"), HasSubstr(R"("count":1})"))));
}

TEST_F(AskedForNan, CoversInfinitiesVectorsDoublesAndImages) {
  const auto findings = run(R"(
    kernel void k(global float4* wide, global double* exact, write_only image2d_t picture, float zero) {
      *wide = 1 / (float4)(1, 2, zero, 4);  // ! nan
      *exact = log((double)zero);  // ! nan
      float large = exp(zero + 200);  // ! nan
      write_imagef(picture, (int2)(0), (float4)(0, large, 0, 1));
    })",
                            {{1}}, zeros(16), zeros(8), image({CL_RGBA, CL_FLOAT}, 1, 1), 0.0f);
  EXPECT_THAT(findings, ElementsAre(HasSubstr("1 / 0 gives infinity"), HasSubstr("log(0) gives minus infinity"),
                                    HasSubstr("reaches `picture`")));
}

TEST_F(AskedForNan, IsFollowedThroughLoopsAndPrivateAndLocalMemory) {
  run(R"(
    kernel void k(global float* data, int slot) {
      local float tile[4];
      int l = get_local_id(0);
      float own[3] = {0, 0, 0};
      own[slot] = data[l] / data[l];  // ! nan
      tile[l] = own[2];
      barrier(CLK_LOCAL_MEM_FENCE);
      float sum = 0;
      for (int i = 0; i < 4; ++i) sum += tile[i];
      if (l == 0) data[4] = sum;
    })",
      {{4}, {4}}, Reals{1, 2, 3, 0, 0}, 2);
}

TEST_F(AskedForNan, SparesThoseThatAreDroppedGivenOrMeant) {
  run(R"(
    kernel void k(global const float* in, global float* out, float zero) {
      float inverse = 1 / zero;
      out[0] = zero != 0 ? inverse : 0;
      out[1] = fmin(inverse, 5);
      out[2] = 1 / (1 + exp(zero + 200));
      out[3] = in[0] * 2 + in[1];
      out[4] = INFINITY;
      out[5] = isnan(sqrt(zero - 1));
    })",
      {{1}}, Reals{NAN, INFINITY}, zeros(24), 0.0f);
}

TEST_F(AskedForNan, IsFollowedThroughGroupFunctionsAndAsynchronousCopies) {
  run(R"(
    kernel void k(global float* data, global float* sums, global float* copied) {
      local float tile[4];
      int l = get_local_id(0);
      float sum = work_group_reduce_add(log(data[l]));  // ! nan
      if (l == 0) sums[0] = sum;
      float most = sub_group_reduce_max(1 / data[l]);  // ! nan
      if (l == 0) sums[1] = most;
      tile[l] = sqrt(data[l] - 1);  // ! nan
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t copy = async_work_group_copy(copied, tile, 4, 0);
      wait_group_events(1, &copy);
    })",
      {{4}, {4}}, Reals{1, 2, 0, 3}, zeros(12), zeros(16));
}

class AskedForUnwritten : public CheckFixture {
 protected:
  std::vector<std::string> read(const Owned<cl_mem>& buffer, size_t offset, size_t bytes) const {
    std::vector<char> data(bytes);
    check(clEnqueueReadBuffer(session.queue(), buffer.get(), CL_TRUE, offset, bytes, data.data(), 0, nullptr, nullptr));
    return takeFindings();
  }
};

TEST_F(AskedForUnwritten, NamesTheBytesAndTheLastLaunch) {
  const Owned<cl_mem> out = fresh(400);
  run("kernel void k(global int* out) { out[get_global_id(0)] = 1; }", {{96}}, out);
  EXPECT_THAT(read(out, 0, 384), IsEmpty());
  EXPECT_THAT(read(out, 0, 400), ElementsAre(AllOf(HasSubstr("16 bytes that nothing has written, from byte 384"),
                                                   HasSubstr("with the global size (96, 1, 1)"))));
}

TEST_F(AskedForUnwritten, CoversAMappingThatIsRead) {
  const Owned<cl_mem> out = fresh(64);
  void* mapped =
      clEnqueueMapBuffer(session.queue(), out.get(), CL_TRUE, CL_MAP_READ, 0, 64, 0, nullptr, nullptr, nullptr);
  check(clEnqueueUnmapMemObject(session.queue(), out.get(), mapped, 0, nullptr, nullptr));
  EXPECT_THAT(takeFindings(), ElementsAre(HasSubstr("clEnqueueMapBuffer gives the host 64 bytes")));
}

TEST_F(AskedForUnwritten, TellsWholeStructsFromPadding) {
  const Owned<cl_mem> pairs = fresh(40);
  const Owned<cl_mem> wide = fresh(256);
  run(R"(typedef struct { float a, b; } Pair;
         typedef struct { double4 place; int id; } Wide;
         kernel void k(global Pair* pairs, global Wide* wide) {
           int i = get_global_id(0);
           pairs[i].a = pairs[i].b = 1;
           wide[i].place = 2;
           wide[i].id = i;
         })",
      {{4}}, pairs, wide);
  EXPECT_THAT(read(pairs, 0, 40), ElementsAre(HasSubstr("8 bytes that nothing has written, from byte 32")));
  EXPECT_THAT(read(wide, 0, 256), IsEmpty());
}

TEST_F(AskedForUnwritten, SparesPadding) {
  const Owned<cl_mem> items = fresh(64);
  const Owned<cl_mem> points = fresh(64);
  run(R"(typedef struct { char tag; long value; } Item;
         kernel void k(global Item* items, global float3* points) {
           int i = get_global_id(0);
           items[i].tag = 1;
           items[i].value = 2;
           points[i].x = points[i].y = points[i].z = 3;
         })",
      {{4}}, items, points);
  EXPECT_THAT(read(items, 0, 64), IsEmpty());
  EXPECT_THAT(read(points, 0, 64), IsEmpty());
}

}  // namespace
}  // namespace weft::test
