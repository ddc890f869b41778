#include <cstring>

#include "check/fixture.hpp"

namespace weft::test {
namespace {

using Unset = CheckFixture;

TEST_F(Unset, IsReportedWhereItMattersWithItsOrigin) {
  const auto findings = run(R"(
    int lookUp(int key) { if (key > 0) return key; }
    kernel void k(global int* out, int n) {
      int spare, list[4], index;
      list[1] = n;
      float scaled = sqrt((float)spare) * 2;
      out[0] = scaled;  // ! uninitialized
      if (list[2] + list[1] > 3)  // ! uninitialized
        out[1] = 0;
      out[index & 1] = 0;  // ! uninitialized
      out[2] = lookUp(n);  // ! uninitialized
      for (int i = 0; i < 2; ++i) {
        int kept;
        if (i == 0) kept = 1;
        out[3] = kept;  // ! uninitialized
      }
    })",
                            {{1}}, ints(4), 0);
  EXPECT_THAT(findings,
              Contains(ContainsRegex(R"(`spare` is declared here without a value","file":"[^"]*","line":4)")));
  EXPECT_THAT(findings, Contains(HasSubstr("read here from element 2 of `list`")));
}

TEST_F(Unset, MayBeMovedAboutMaskedOffOrPassedOver) {
  run(R"(
    typedef struct { char tag; long value; int spare; } Item;
    kernel void k(global int4* out, global Item* items, global float3* points, int n) {
      local int shared[2];
      int junk = shared[n];
      int4 partial;
      partial.xy = n;
      shared[0] = junk + 1;
      out[0].x = (junk << 8 | n) & 0xff;
      out[0].zw = max(partial, 3).xy;
      out[1] = select(partial, 7, (int4)(0, 0, -1, -1)) + shuffle(partial, (uint4)(0, 1, 1, 0));
      out[2] = junk * n + bitselect(junk, 5, -1) + ((junk | 1) == 0);
      out[2].x = (uint)(junk * 256 + 3) % 256u + ((junk & 7) < 8) + (uint)(junk & 255) / 256u;
      int sign = junk > 0 ? 1 : -1;
      out[2].y = (n ? sign : 0) + any((int2)(-1, junk)) + all((int2)(0, junk)) + convert_uchar(junk << 8);
      out[2].z = (upsample((short)junk, (ushort)1) & 0xffff) + copysign(1.0f, as_float(junk & INT_MAX));
      Item item;
      item.tag = 1;
      items[0] = item;
      float3 point;
      float cosine;
      point.x = sincos(1.0f, &cosine);
      point.yz = cosine;
      points[0] = cross(point, normalize(point));
    })",
      {{1}}, fresh(48), fresh(24), fresh(16), 0);
}

TEST_F(Unset, FollowsBitFieldsAndHalves) {
  run(R"(
    kernel void k(global int* out, global half* halves, int n) {
      int junk, where;
      half2 pair;
      out[0] = bitfield_extract_signed(bitfield_insert(junk, n, 4, 8), 5, 7) + (bit_reverse(junk << 8) >> 24);
      out[1] = bitfield_extract_unsigned(bitfield_insert(junk, n, 4, 8), 3, 7);  // ! uninitialized
      out[2] = bitfield_insert(n, n, where, 1);  // ! uninitialized
      pair.x = n;
      pair = fma(pair, pair, exp(pair));
      halves[0] = pair.x;
      halves[1] = pair.y;  // ! uninitialized
    })",
      {{1}}, ints(3), ints(1), 0);
}

TEST_F(Unset, TravelsInAStructFromOneKernelToTheNext) {
  const std::string item = "typedef struct { int key; int value; } Item;\n";
  const Owned<cl_mem> items = zeros(8);
  run(item + "kernel void k(global Item* items) { Item item; item.key = 1; *items = item; }", {{1}}, items);
  run(item + R"(kernel void k(global Item* items, global int* out) {
                  out[0] = items->key;
                  out[1] = items->value;  // ! uninitialized
                })",
      {{1}}, items, ints(2));
}

TEST_F(Unset, TravelsInAStructThatIsCopiedPieceByPiece) {
  run(R"(
    typedef struct { char tag; long value; long spare; } Item;
    void copyBytes(global void* to, const void* from, int count) {
      const char* next = from;
      for (int i = 0; i < count; ++i) ((global char*)to)[i] = *next++;
    }
    long spareOf(const void* opaque) {
      const Item* item = opaque;
      return item->spare;
    }
    kernel void k(global Item* items, global long* out) {
      local Item staged[1];
      Item item;
      item.value = item.tag = 1;
      staged[0] = item;
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t copy = async_work_group_copy((global int*)items, (local int*)staged, sizeof item / 4, 0);
      wait_group_events(1, &copy);
      copyBytes(&items[1], &item, sizeof item);
      for (int i = 0; i < 3; ++i) vstore2(vload2(i, (int*)&item), i, (global int*)&items[2]);
      for (int i = 0; i < 3; ++i) out[0] = items[i].tag + items[i].value;
      out[0] = items[0].spare;  // ! uninitialized
      out[0] = items[1].spare;  // ! uninitialized
      out[0] = spareOf(&item);  // ! uninitialized
      out[0] = ((long*)&item)[2] + 1;  // ! uninitialized
    })",
      {{1}}, fresh(72), ints(2));
}

TEST_F(Unset, IsAFindingInAStructThatHasNothingElse) {
  const auto findings = run(R"(
    typedef struct { char found; float distance; } Hit;
    kernel void k(global Hit* hits) {
      local Hit staged;
      Hit blank, miss;
      miss.found = 0;
      staged = blank;
      hits[0] = miss;
      hits[1] = staged;  // ! uninitialized
      hits[2] = hits[1];
    })",
                            {{1}}, fresh(24));
  EXPECT_THAT(findings, ElementsAre(HasSubstr("read here from `staged`")));
}

TEST_F(Unset, StartsAfreshInEachGroupAndInAtomics) {
  run(R"(
    kernel void k(global int* out, global int* counter, global int* flag, local int* sum) {
      if (get_global_id(0) == 0) *sum = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(sum, 1);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = *sum;  // ! uninitialized
      atomic_xchg(flag, 1);
      atomic_inc(counter);  // ! uninitialized
    })",
      {{8}, {4}}, ints(8), fresh(4), fresh(4), Local{4});
}

TEST_F(Unset, FollowsTheHostsCopiesFillsAndMappings) {
  const Owned<cl_mem> staging = fresh(256);
  const Owned<cl_mem> target = zeros(256);
  const cl_int one = 1;
  check(clEnqueueFillBuffer(session.queue(), staging.get(), &one, 4, 0, 16, 0, nullptr, nullptr));
  void* mapped =
      clEnqueueMapBuffer(session.queue(), staging.get(), CL_TRUE, CL_MAP_WRITE, 128, 128, 0, nullptr, nullptr, nullptr);
  std::memset(mapped, 0, 32);
  check(clEnqueueUnmapMemObject(session.queue(), staging.get(), mapped, 0, nullptr, nullptr));
  check(clEnqueueCopyBuffer(session.queue(), staging.get(), target.get(), 0, 0, 256, 0, nullptr, nullptr));

  const std::string copySet = "kernel void k(global int* in, global int* out) { *out = in[get_global_offset(0)]; }";
  const std::string copyUnset = copySet + "  // ! uninitialized";
  run(copySet, {{1}, {}, {3}}, target, ints(1));
  run(copySet, {{1}, {}, {7}}, part(target, 128, 128), ints(1));
  run(copyUnset, {{1}, {}, {40}}, target, ints(1));
  EXPECT_THAT(run(copyUnset, {{1}, {}, {4}}, target, ints(1)), ElementsAre(HasSubstr("a copy brought it unset bytes")));
}

TEST_F(Unset, FollowsTexels) {
  const Owned<cl_mem> canvas = image({CL_RG, CL_UNORM_INT16}, 4, 1, /*blank=*/true);
  run(R"(kernel void k(write_only image2d_t out) {
           float4 color;
           color.x = 1;
           write_imagef(out, (int2)(0, 0), color);  // ! uninitialized
           color.y = 1;
           write_imagef(out, (int2)(1, 0), color);
         })",
      {{1}}, canvas);
  run(R"(constant sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
         kernel void k(read_only image2d_t in, global float* out) {
           int2 at;
           out[0] = read_imagef(in, smooth, (float2)(1.5f, 0.5f)).x + read_imagef(in, smooth, (float2)(9, 0)).x;
           out[1] = read_imagef(in, (int2)(3, 0)).w;
           out[2] = read_imagef(in, smooth, (float2)(1.75f, 0.5f)).y;  // ! uninitialized
           out[3] = read_imagef(in, at).x;  // ! uninitialized
         })",
      {{1}}, canvas, ints(4));
}

}  // namespace
}  // namespace weft::test
