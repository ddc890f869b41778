#include <gtest/gtest.h>

#include <cstdio>

#include "samples.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

// The other functions are built from these, or are a few instructions with no branch.
constexpr const char* kOnePerMethod =
    "acos asinh atan2 cbrt cos erf erfc exp frexp hypot ldexp lgamma log pow remquo.quotient rootn round sin sinh tan "
    "tanh tanpi tgamma";

// The width is fixed when a process starts.
std::string digestsAtWidth(int width) {
  const std::string command =
      "WEFT_WIDTH=" + std::to_string(width) + " '" WEFT_ULP_COMMAND "' --samples 2000 --digest " + kOnePerMethod;
  FILE* pipe = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): no part comes from outside
  std::string text;
  char block[4096];
  while (const size_t size = pipe ? std::fread(block, 1, sizeof block, pipe) : 0) text.append(block, size);
  EXPECT_EQ(pipe ? pclose(pipe) : -1, 0) << command << '\n' << text;
  return text;
}

TEST(Widths, GiveTheSameBits) {
  const std::string scalar = digestsAtWidth(1);
  EXPECT_NE(scalar.find("tgamma"), std::string::npos);
  EXPECT_EQ(digestsAtWidth(8), scalar);
  EXPECT_EQ(digestsAtWidth(16), scalar);
}

// One function for each macro that defines vector overloads.
TEST(VectorOverloads, MatchTheScalarOnes) {
  constexpr size_t kItems = 64;
  std::vector<float> values;
  for (const Arguments<float>& arguments : randomArguments<float>(3 * kItems, 2)) values.push_back(arguments.x);
  std::vector<int> mismatches(kItems, -1);
  Session().run(R"(
    #define DIFFERS(a, b) (as_int(a) != as_int(b) && !(isnan(a) && isnan(b)))
    kernel void k(global const float* values, global float3* cosines, global int* mismatches) {
      size_t id = get_global_id(0);
      local int3 quotients[16];
      float3 x = vload3(id, values), y = x.yzx, whole;
      float3 results[] = {log(x), pow(x, y), ldexp(x, (int)id), fma(x, y, x), fract(x, &whole), sincos(x, &cosines[id]),
                          remquo(x, y, &quotients[get_local_id(0)])};
      int found = 0;
      for (int i = 0; i < 3; ++i) {
        float a = x[i], b = y[i], floored, cosine;
        int quotient;
        float expected[] = {log(a), pow(a, b), ldexp(a, (int)id), fma(a, b, a), fract(a, &floored), sincos(a, &cosine),
                            remquo(a, b, &quotient)};
        for (int f = 0; f < 7; ++f) found |= DIFFERS(results[f][i], expected[f]) << f;
        found |= DIFFERS(whole[i], floored) << 7 | DIFFERS(cosines[id][i], cosine) << 8;
        found |= (quotients[get_local_id(0)][i] != quotient) << 9;
      }
      mismatches[id] = found;
    })",
                {{kItems}, {16}}, values, std::vector<float>(4 * kItems), mismatches);
  EXPECT_EQ(mismatches, std::vector<int>(kItems, 0));
}

}  // namespace
}  // namespace weft::test
