// The kinds that are tests in the kernel's own code. These run both vectorized and with every kind on.
#include <span>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

using InKernel = CheckFixture;

TEST_F(InKernel, SkipsAnAccessOutOfBoundsAndGivesTheNumbers) {
  std::vector<cl_int> out = ints(32, -1);
  const auto findings = run(R"(
    int next(global const int* from, int i) {
      return from[i + 3];  // ! out-of-bounds
    }
    kernel void k(global const int* in, global int* out) {
      out[get_global_id(0)] = next(in, get_global_id(0));
    })",
                            {{32}}, ints(32, 7), out);
  EXPECT_THAT(
      findings,
      ElementsAre(AllOf(HasSubstr("reads element 32 of `in`, which has 32"), HasSubstr(R"("work_item":[29,0,0])"),
                        HasSubstr(R"("column":14,"function":"next")"), HasSubstr(R"("argument":"in")"),
                        ContainsRegex(R"("calls":.."file":"input[-0-9]*.cl","line":6)"), HasSubstr(R"("count":3})"))));
  EXPECT_EQ(out[28], 7);
  EXPECT_EQ(out[29], 0);
}

TEST_F(InKernel, LeavesTheNeighbourOfASubBufferAlone) {
  const Owned<cl_mem> whole = zeros(512);
  run(R"(kernel void k(global int* first, global int* second) {
           first[get_global_id(0)] = 1;  // ! out-of-bounds
         })",
      {{64}}, part(whole, 0, 128), part(whole, 128, 128));
  std::vector<cl_int> seen(2);
  check(clEnqueueReadBuffer(session.queue(), whole.get(), CL_TRUE, 124, 8, seen.data(), 0, nullptr, nullptr));
  EXPECT_THAT(seen, ElementsAre(1, 0));
}

TEST_F(InKernel, NamesTheWorkItemInAnyRange) {
  const std::string start =
      "kernel void k(global int* out) { if (get_global_id(0) == 13 && get_global_id(1) == 25) out[9] = 1;  // ! "
      "out-of-bounds\n";
  for (const char* end : {"}", "barrier(CLK_LOCAL_MEM_FENCE); }"})
    EXPECT_THAT(run(start + end, {{16, 6}, {8, 2}, {3, 20}}, ints(1)), ElementsAre(HasSubstr("[13,25,0]")));
}

TEST_F(InKernel, BoundsEveryKindOfArray) {
  run(R"(
    typedef struct { int head[2]; int tail; } Pair;
    typedef struct { int count; int items[1]; } Open;
    constant int table[4] = {1, 2, 3, 4};
    void clear(int* values, int count) {
      while (count--) values[count] = 0;  // ! out-of-bounds
    }
    kernel void k(global int* out, global Open* open, local int* scratch, Pair given, int n) {
      local int grid[2][4];
      int own[3] = {0};
      Pair pair = given;
      for (int i = 0; i < 2 * n; ++i) (&grid[0][0])[i] = open->items[i];
      out[0] = table[n];  // ! out-of-bounds
      out[1] = own[n - 5];  // ! out-of-bounds
      out[2] = grid[0][n];  // ! out-of-bounds
      atomic_inc(&grid[0][n]);  // ! out-of-bounds
      out[2] = *(grid[n - 3] - 1);  // ! out-of-bounds
      out[3] = given.head[n / 2];  // ! out-of-bounds
      scratch[n] = 1;  // ! out-of-bounds
      clear(pair.head, n - 1);
    })",
      {{1}}, ints(4), ints(9), Local{16}, std::array<cl_int, 3>{}, 4);
}

TEST_F(InKernel, HoldsAHelperToTheRowOrMemberThatItIsGiven) {
  const std::string types = R"(
    typedef struct { int head[4]; int tail; } Bins;
    typedef struct { SPACE const int* at; } Cursor;
    constant int table[2][4] = {0};
    constant Bins fixed = {0};
    int at(SPACE const int* items, int i) { return items[i]; } MARK
    kernel void k(global int* out, global Bins* given, int i) {
      int own[2][4] = {0};
      local int grid[2][4];
      local Bins bins;
      grid[0][3] = grid[1][0] = bins.head[3] = bins.tail = 0;
      Cursor cursors[2] = {{START}, {START - 9}};
      *out = at(START, i) + at(cursors[0].at, i) + at(cursors[i > 0].at + 9, i);
    })";
  const auto expectBound = [&](const std::string& space, const std::string& start, bool isBound) {
    const std::string unmarked = "#define SPACE " + space + "\n#define START " + start + types;
    for (const cl_int index : {3, 4}) {
      std::string source = unmarked;
      source.replace(source.find("MARK"), 4, isBound && index == 4 ? "// ! out-of-bounds" : "");
      const uint64_t before = totalCount();
      run(source, {{1}}, ints(1), ints(5), index);
      EXPECT_EQ(totalCount() - before, isBound && index == 4 ? 3 : 0) << start;
    }
  };
  expectBound("private", "own[0]", true);
  expectBound("local", "*grid", true);
  expectBound("constant", "table[0]", true);
  expectBound("local", "bins.head", true);
  expectBound("constant", "&fixed.head[0]", true);
  expectBound("global", "given->head", true);
  expectBound("private", "&own[0][0]", false);
  expectBound("local", "(local int*)grid[0]", false);
  expectBound("constant", "(constant int*)&fixed", false);
}

TEST_F(InKernel, LetsACastReachTheTableOrStructAroundAnArray) {
  run(R"(
    typedef struct { int length; int values[4]; int tail; } Node;
    typedef struct { int a, b, c, d, e; } Five;
    global Node* nodeOf(global int* values) { return (global Node*)(values - 1); }
    kernel void k(global Node* nodes, global int* out, int n) {
      int square[2][2] = {0};
      global int* values = nodes[get_global_id(0)].values;
      out += get_global_id(0);
      *out = (*(int4*)&square[0][0]).w + (*(int4*)square[0]).w + ((Five*)&square[0][0])->d;
      *out += nodeOf(values)->length + nodeOf(values)->tail + nodeOf(values)->values[n - 1];
      *out += nodeOf(values)->values[n];  // ! out-of-bounds
      *out += nodeOf(values + n)->tail;  // ! out-of-bounds
      *out += ((global Five*)values)->e;  // ! out-of-bounds
      *out += ((Five*)&square[1][0])->c;  // ! out-of-bounds
    })",
      {{16}}, ints(128), ints(16), 4);
}

TEST_F(InKernel, BoundsSubscriptsOnVectors) {
  std::vector<cl_int> out = ints(32, -1);
  const auto findings = run(R"(
    kernel void k(global int* out, global int3* shared) {
      int i = get_global_id(0);
      int4 own = (int4)(1, 2, 3, 4);
      own[i % 4] += own[3 - i % 4];
      own[i] = 10;  // ! out-of-bounds
      out[i] = own[i - 1];  // ! out-of-bounds
      out[i + 16] = own.x + own.y + own.z + own.w;
      out[i + 16] += own[4];  // ! out-of-bounds
      shared[i][i % 3] = 1;
      shared[i][i % 4] = 1;  // ! out-of-bounds
    })",
                            {{16}}, out, ints(64));
  EXPECT_THAT(findings, Contains(HasSubstr("reads component 4 of a vector that has 4")));
  EXPECT_THAT(std::span(out).first(6), ElementsAre(0, 1, 2, 3, 4, 0));
  EXPECT_EQ(out[16], 10 + 2 + 3 + 4);
  EXPECT_EQ(out[16 + 4], 5 + 2 + 3 + 4);
}

TEST_F(InKernel, FollowsAPointerThroughMemoryAndArithmetic) {
  std::vector<cl_int> out = ints(16);
  run(R"(
    typedef struct { global const int* row; int* own; } View;
    kernel void k(global const int* a, global const int* b, global int* out) {
      int i = get_global_id(0), one = 1;
      View views[2] = {{a - 100, &one}, {b, &one}}, view = views[i & 1];
      global const int* chosen = i & 1 ? b : a;
      size_t address = (size_t)chosen;
      for (int step = 0; step < i; ++step) address += i == 1 ? 4 : 0;
      out[i] = view.row[i & 1 ? 3 : 103] + *view.own + *(global const int*)address;
      out[i] += view.row[4];  // ! out-of-bounds
      out[i] += *(global const int*)((size_t)chosen + 16);  // ! out-of-bounds
    })",
      {{16}}, ints(4, 10), ints(4, 20), out);
  EXPECT_EQ(out[0], 21);
  EXPECT_EQ(out[1], 41);
}

TEST_F(InKernel, ChecksTheBuiltInsThatTouchMemory) {
  run(R"(
    kernel void k(global float* data, global int* counts, int n) {
      local float tile[8];
      float3 last = vload3(n - 2, data);
      vstore4(last.xyzz, n - 2, data);  // ! out-of-bounds
      data[0] = vload_half(18, (global half*)data);  // ! out-of-bounds
      data[1] = sincos(last.x, data + 9);  // ! out-of-bounds
      atomic_inc(counts + n);  // ! out-of-bounds
      event_t copy = async_work_group_strided_copy(tile, data, n, 3, 0);  // ! out-of-bounds
      wait_group_events(1, &copy);
    })",
      {{1}}, ints(9), ints(4), 4);
}

TEST_F(InKernel, SurvivesNullPointers) {
  EXPECT_THAT(run(R"(
    kernel void k(global int* absent, global int* out) {
      global int* maybe = out[0] ? out : 0;
      absent[0] = 1;  // ! out-of-bounds
      maybe[2] = 1;  // ! out-of-bounds
    })",
                  {{1}}, cl_mem{}, ints(4)),
              testing::Each(HasSubstr("null pointer")));
}

TEST_F(InKernel, FindsMisalignedAccesses) {
  run(R"(
    typedef struct __attribute__((packed)) { char tag; int value; } Packed;
    kernel void k(global int* data, global float4* out, int n) {
      out[0] = convert_float4(vload4(0, data + n)) + ((global Packed*)data)[n].value;
      out[1].x = ((global float2*)(data + n))->y;  // ! misaligned
      out[2] = vloada_half4(0, (global half*)(data + n));  // ! misaligned
      atomic_inc((global int*)((global char*)data + n));  // ! misaligned
    })",
      {{1}}, ints(8), ints(12), 1);
}

TEST_F(InKernel, AsksOnlyForTheAlignmentThatATypeHas) {
  run(R"(
    typedef int2 __attribute__((aligned(4))) Loose;
    typedef struct __attribute__((packed)) { char tag; int rows[2][2]; } Packed;
    constant Packed packed = {0};
    kernel void k(global int* out, int n) {
      int own[4] = {0};
      out[0] = (*(Loose*)(own + n)).x + packed.rows[n][n] + *(packed.rows[0] + n);
      out[0] = (*(int2*)(own + n)).x;  // ! misaligned
    })",
      {{1}}, ints(1), 1);
}

TEST_F(InKernel, SeesThroughWhatTheFrontEndFolds) {
  run(R"(
    typedef struct { int head[2]; int tail; } Pair;
    typedef union { int words[2]; uchar bytes[3]; } Cell;
    constant short table[2] = {1, 2};
    kernel void k(global int* out, int n) {
      local Pair pair;
      short own[8] = {0};
      Cell cell = {0};
      out[0] = *(int*)&own[2 * n];
      out[0] = *(int*)(own + n + 1);  // ! misaligned
      out[0] = ((int*)(own + 1))[n];  // ! misaligned
      out[1] = table[2];  // ! out-of-bounds
      atomic_xchg(&pair.head[n], 1);  // ! out-of-bounds
      out[2] = *(cell.bytes + n + 1);  // ! out-of-bounds
      size_t address = (size_t)out;
      for (int step = 0; step < n; ++step) address += 1L << 40;
      *(global int*)address = 1;  // ! out-of-bounds
    })",
      {{1}}, ints(4), 2);
}

TEST_F(InKernel, FindsDivisionsWithoutAResult) {
  const auto findings = run(R"(
    kernel void k(global int* out, int zero) {
      out[0] = zero ? 1 / zero : (uint)INT_MIN / (uint)(zero - 1) + 1.0f / zero;
      out[1] = ((char2)(-128) / (char2)(1, zero - 1)).y;  // ! integer-division
      out[2] = out[0] % 0;  // ! integer-division
      out[3] = 5UL / zero;  // ! integer-division
    })",
                            {{1}}, ints(4), 0);
  EXPECT_THAT(findings, Contains(HasSubstr("divides -128 by -1 in component 1")));
}

TEST_F(InKernel, FindsDivisionsOfConstants) {
  run(R"(
    #define TILES (8 / 16)
    kernel void k(global int* out, global int2* pair) {
      const int tiles = TILES;
      out[0] = (TILES ? 64 / TILES : 1) + (tiles && 64 % tiles) + sizeof(1 / 0) + INT_MIN / 1;
      out[1] = 64 / tiles;  // ! integer-division
      out[2] = INT_MIN % -1;  // ! integer-division
      *pair = (int2)(8) / (int2)(2, TILES);  // ! integer-division
    })",
      {{1}}, ints(3), ints(2));
}

TEST_F(InKernel, FindsImageAccessesOutsideTheImage) {
  const auto findings = run(R"(
    constant sampler_t plain = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    constant sampler_t smooth = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR | CLK_NORMALIZED_COORDS_TRUE;
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t in, write_only image2d_t out) {
      int x = get_global_id(0);
      float4 sum = read_imagef(in, edge, (int2)(x, -9)) + read_imagef(in, plain, (float2)(x + 0.99f, 2.99f));
      sum += read_imagef(in, smooth, (float2)(x + 0.5f, 2.5f) / (float2)(12, 3));
      sum += read_imagef(in, smooth, (float2)(x / 12.0f, 0.5f));  // ! image-bounds
      sum += read_imagef(in, (int2)(x + 1, 2));  // ! image-bounds
      write_imagef(out, (int2)(x - 1, 0), sum);  // ! image-bounds
    })",
                            {{12}}, image({CL_RGBA, CL_FLOAT}, 12, 3), image({CL_R, CL_UNORM_INT8}, 12, 3));
  EXPECT_THAT(findings, Contains(HasSubstr("reads outside `in`, which is 12 x 3, at (12, 2)")));
}

TEST_F(InKernel, FindsFunctionsAndSamplersThatDoNotSuit) {
  const Owned<cl_sampler> linear(
      clCreateSampler(session.context(), CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR, nullptr));
  run(R"(
    constant sampler_t normal = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    constant sampler_t mirror = CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t whole, read_only image2d_t real, write_only image2d_t out, sampler_t linear) {
      read_imagei(whole, normal, (float2)0);
      read_imagef(real, linear, (float2)0);
      read_imageui(whole, (int2)0);  // ! image-type
      read_imagef(whole, (int2)0);  // ! image-type
      write_imagei(out, (int2)0, 0);  // ! image-type
      read_imagei(whole, linear, (float2)0);  // ! sampler
      read_imagef(real, linear, (int2)0);  // ! sampler
      read_imagef(real, normal, (int2)0);  // ! sampler
      read_imagef(real, mirror, (float2)0);  // ! sampler
    })",
      {{1}}, image({CL_R, CL_SIGNED_INT8}, 2, 2), image({CL_R, CL_HALF_FLOAT}, 2, 2), image({CL_R, CL_FLOAT}, 2, 2),
      linear);
}

}  // namespace
}  // namespace weft::test
