// Functions of a program that have the names of built-ins.
#include "program/program_fixture.hpp"

namespace weft::test {
namespace {

using OwnFunction = ProgramFixture;

TEST_F(OwnFunction, LeavesCallsOfOtherTypesToTheBuiltin) {
  // No float holds 2^24 + 1.
  const std::string kernel = storing("abs(*out - 16777217) + (int)abs(0.5f)");
  const std::string definition = "float abs(float x) { return 4 * x; }";
  const std::vector<std::string> sources{
      definition + kernel,
      "static " + definition + kernel,
      "inline " + definition + kernel,
      "static inline " + definition + kernel,
      "float abs(float);" + kernel + definition,
      "float abs(float); float abs(float x);" + definition + "float abs(float);" + kernel,
      "int before() { return abs(-1); }" + definition + kernel};
  for (const std::string& source : sources) EXPECT_EQ(resultOf(source, "-Werror"), 16777219) << source;
}

TEST_F(OwnFunction, MayBeDeclaredInABlock) {
  EXPECT_EQ(resultOf(R"(
      kernel void k(global int* out) { float abs(float); *out = abs(-16777217) + (int)abs(0.5f); }
      float abs(float x) { return 4 * x; })"),
            16777219);
}

TEST_F(OwnFunction, ReplacesTheBuiltinWithItsParameters) {
  EXPECT_EQ(resultOf("int min(int a, int b) { return 70; }" + storing("min(1, 2) + min(3u, 4u)")), 73);
  EXPECT_EQ(resultOf("int abs(int x) { return -5; }" + storing("abs(1) < 0")), 1);
  EXPECT_EQ(resultOf("int get_global_id(uint d) { return 9; }" + storing("get_global_id(0)")), 9);
  EXPECT_EQ(resultOf(R"(
      int max(int a, int b) { printf("%s", ""); return a; }
      kernel void k(global int* out) { max(1, 2); *out = max(1, 2); })",
                     "-Werror"),
            1);
}

TEST_F(OwnFunction, StandsBesideVectorBuiltinsAndMayCallThem) {
  EXPECT_EQ(resultOf("float length(int2 v) { return 10 * length(convert_float2(v)); }" +
                     storing("length((int2)(3, 4)) + length((float4)(2)) + 0.5f")),
            54);
  EXPECT_EQ(resultOf("int min(int a, int b, int c) { return min(min(a, b), c); }" +
                     storing("min(5, 3, 4) + (min)((int4)(10, 20, 30, 40), 25).z")),
            28);
}

TEST_F(OwnFunction, GetsTheCallsThatNothingFitsBest) {
  const std::string own = "float abs(float x) { return 7; } float max(float a, float b) { return a + b; }";
  EXPECT_EQ(resultOf(own + storing("abs(1.0)"), "-Werror"), 7);
  EXPECT_EQ(resultOf(own + "\n#define ADD(x) max(x, 1)\n" + storing("ADD(ADD(ADD(1.0f))) + max(10, 20)")), 24);
  std::string sum = "max(10, 20)";
  for (int call = 0; call < 50; ++call) sum += " + max(1.0f, 1)";
  EXPECT_EQ(resultOf(own + storing(sum)), 120);

  const std::string log = refusal(own + storing("abs(1.0) + nothing + abs((float2)(1))"));
  EXPECT_THAT(log, HasSubstr("undeclared identifier 'nothing'"));
  EXPECT_THAT(log, HasSubstr("incompatible type 'float'"));
  EXPECT_THAT(log, Not(HasSubstr("ambiguous")));
}

TEST_F(OwnFunction, MixesWithOverloadsAndVariablesOfItsName) {
  EXPECT_EQ(resultOf(R"(
      float min(float a, float b) { return 100; }
      static __attribute__((overloadable)) long min(long a, long b) { return 20; }
      int twice(int min) { return (min) * 2; }
      kernel void k(global int* out) {
        { int min = 1000; *out = twice(min); }
        min(1.0f, 2.0f);
        *out += min(1.0f, 2.0f) + min(1L, 2L) + min(3, 4);
      })"),
            2123);
}

}  // namespace
}  // namespace weft::test
