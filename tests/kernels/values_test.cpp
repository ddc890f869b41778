// Values that OpenCL leaves open, and accesses that it forbids but GPUs allow. docs/builtins.md has the rules.
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Ints = std::vector<cl_int>;
using testing::Each;

class Values : public testing::Test, public Session {
 protected:
  // `statements` leave a result in r. They see the work-item's id, and a zero that the compiler cannot.
  Ints resultsOf(const std::string& statements) {
    Ints out(32, -77);
    run("kernel void k(global int* out, int none) { int id = get_global_id(0), r;" + statements + "; out[id] = r; }",
        {{32}}, out, 0);
    return out;
  }
};

template <class T>
cl_long converted(double real) {
  using Wide = std::conditional_t<(sizeof(T) < 4), cl_int, T>;
  if (std::isnan(real) || (std::is_unsigned_v<T> && real < 0)) return 0;
  if (real >= static_cast<double>(std::numeric_limits<Wide>::max()))
    return static_cast<T>(std::numeric_limits<Wide>::max());
  if (real <= static_cast<double>(std::numeric_limits<Wide>::min()))
    return static_cast<T>(std::numeric_limits<Wide>::min());
  return static_cast<T>(static_cast<Wide>(real));
}

TEST_F(Values, NanIsAConstantExpression) {
  EXPECT_THAT(resultsOf("constant float missing = NAN; r = as_int(missing)"), Each(INT32_MAX));
}

TEST_F(Values, ConversionsOutOfRangeHaveOneValue) {
  const std::vector<float> reals{300,   -1,      -200,    70000,    3e9F,      -3e9F, 5e9F,   0x1p31F,
                                 -0.5F, 0x1p63F, 0x1p64F, -0x1p70F, -INFINITY, NAN,   255.9F, INFINITY};
  std::string literals;
  for (const float real : reals)
    literals += "ONE(" +
                (std::isnan(real)   ? "NAN"
                 : std::isinf(real) ? real > 0 ? "INFINITY" : "-INFINITY"
                                    : std::to_string(real)) +
                ")";
  const std::string source = R"(
    #define JOIN(a, b, c) a##b##c
    #define NAME(a, b, c) JOIN(a, b, c)
    #define ONE(x) *fixed++ = (T)(R)(x);
    kernel void k(global long* out, global const float* in) {
      int id = get_global_id(0);
      R x = in[id];
      out[id] = (T)x;
      out[16 + id] = NAME(convert_, T, )(x);
      out[32 + id] = NAME(convert_, T, 3)((NAME(R, 3, ))(1, 2, x)).z;
      global long* fixed = out + 48;
      if (id == 0) {)" + literals +
                             "}}";
  const std::pair<std::string, cl_long (*)(double)> types[] = {
      {"char", converted<cl_char>},     {"uchar", converted<cl_uchar>}, {"short", converted<cl_short>},
      {"ushort", converted<cl_ushort>}, {"int", converted<cl_int>},     {"uint", converted<cl_uint>},
      {"long", converted<cl_long>},     {"ulong", converted<cl_ulong>}};
  for (const auto& [type, expected] : types)
    for (const std::string options : {" -D R=float", " -D R=double", " -D R=float -cl-opt-disable"}) {
      std::vector<cl_long> out(64);
      run(kernel(build(source, ("-w -D T=" + type).append(options))), {{16}}, out, reals);
      for (size_t i = 0; i < out.size(); ++i)
        EXPECT_EQ(out[i], expected(reals[i % 16])) << type << options << " at " << i;
    }
}

TEST_F(Values, AThreeVectorsMissingComponentSpoilsNoOther) {
  EXPECT_THAT(resultsOf("r = as_int((char3)(1, 2, 3))"), Each(0x030201));
  EXPECT_THAT(resultsOf("r = as_long2((int3)(1, 2, 3 + none)).y"), Each(3));
  EXPECT_THAT(resultsOf("union { char3 parts; int whole; } u; u.parts = (char3)(1, 2, 3); r = u.whole & 0xffffff"),
              Each(0x030201));
  EXPECT_THAT(resultsOf("short3 v = (short3)(1, 2, 3 + none); r = as_int(v.hi)"), Each(3));
}

TEST_F(Values, ASubscriptPastAVectorIsItsLastComponent) {
  EXPECT_THAT(resultsOf("int4 v = (int4)(1, 2, 3, 4); r = v[id + 4] + 10 * v[none - 1]"), Each(44));
  EXPECT_THAT(resultsOf("int3 v = (int3)(1, 2, 3); v[id + 3] = 5; r = v.x + v.y + v.z"), Each(8));
}

TEST_F(Values, CodeAroundAValueThatIsMissingStillRuns) {
  for (const std::string decides :
       {"int unset", "float4 v; v.x = id; bool unset = v.y > 0", "int unset = 1 / 0", "int a[9]; int unset = a[id % 9]",
        "int unset = INT_MIN / -1", "int a[4]; for (int i = 0; i < 3; i++) a[i] = id; int unset = a[3]"})
    EXPECT_THAT(resultsOf(decides + "; if (unset) { out[id] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); } r = 5"), Each(5))
        << decides;
}

TEST_F(Values, AnUnsignedIndexMayStepBack) {
  Ints data(66);
  run(R"(kernel void k(global int* data, ulong back) {
           global int* own = data + 2 * get_global_id(0);
           own[0] = 1;
           (own + 1)[back] = 2;
           own[1] = own[0];
         })",
      {{33}}, data, cl_ulong{0} - 1);
  EXPECT_THAT(data, Each(2));
}

TEST_F(Values, APrivateArrayMayBeReadAndWrittenAtAnyByte) {
  std::vector<cl_uchar> bytes(size_t{64} * 64);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 251;
  for (const std::string type : {"ushort", "uint", "ulong", "uint2"}) {
    const auto move = kernel(build(R"(kernel void k(global uint* data, int words, int from, int to) {
                                        uint block[16], id = get_global_id(0);
                                        for (int j = 0; j < words; j++) block[j] = data[16 * id + j];
                                        uchar* source = (uchar*)block;
                                        for (int j = 0; j < from; j++) source++;
                                        *(T*)((uchar*)block + to + id % 3) = *(T*)source;
                                        for (int j = 0; j < words; j++) data[16 * id + j] = block[j];
                                      })",
                                   "-D T=" + type));
    for (const int from : {0, 1, 2, 7}) {
      std::vector<cl_uchar> data = bytes;
      std::vector<cl_uchar> expected = bytes;
      run(move, {{64}}, data, 16, from, 30);
      const size_t size = type == "ushort" ? 2 : type == "uint" ? 4 : 8;
      for (size_t id = 0; id < 64; ++id) std::memcpy(&expected[64 * id + 30 + id % 3], &bytes[64 * id + from], size);
      EXPECT_EQ(data, expected) << type << " from " << from;
    }
  }
}

TEST_F(Values, AnIndexThatWasReadOnceHasOneValue) {
  for (const std::string update :
       {"atomic_add(&link[next], 64)", "atomic_cmpxchg(&link[next], link[next], link[next] + 64)"}) {
    Ints before(4096);
    Ints seen(64);
    for (int id = 0; id < 64; ++id) before[id] = (id + 1) % 64;
    Ints after = before;
    run("kernel void k(global int* link, global int* seen) { int id = get_global_id(0), next = link[id];" + update +
            "; seen[id] = next; }",
        {{64}, {64}}, after, seen);
    for (const int index : seen) before[index] += 64;
    EXPECT_EQ(after, before) << update;
  }
}

TEST_F(Values, VariablesHaveTheAlignmentThatTheyAskFor) {
  const std::string source = R"(
    #define ALIGNED __attribute__((aligned(ALIGNMENT)))
    kernel void k(global long* out, local int* extra) {
      local char first[3];
      local int table[64] ALIGNED;
      int own[3] ALIGNED, id = get_local_id(0);
      first[id % 3] = 0, table[id] = 1, extra[id] = 2, own[id % 3] = 3;
      barrier(CLK_LOCAL_MEM_FENCE);
      volatile size_t addresses = (size_t)table | (size_t)own;
      out[get_global_id(0)] = addresses % ALIGNMENT + first[0] + table[7 - id] + extra[7 - id] + own[id % 3];
    })";
  for (const std::string alignment : {"256", "4096", "16384"}) {
    std::vector<cl_long> out(32);
    run(kernel(build(source, "-D ALIGNMENT=" + alignment)), {{32}, {8}}, out, Local{32});
    EXPECT_THAT(out, Each(6)) << alignment;
  }
}

}  // namespace
}  // namespace weft::test
