#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>

#include "support/session.hpp"

namespace weft::test {
namespace {

struct Printed {
  std::string text;
  std::vector<int> results;
};

// Runs statements that may use the work-item's id `i` and set its `result`.
Printed print(const std::string& statements, size_t items = 1) {
  const Session session;
  const auto kernel =
      Session::kernel(session.build("kernel void k(global int* results) { int i = get_global_id(0), result = 0;\n" +
                                    statements + "\nresults[i] = result; }"));
  Printed printed{"", std::vector<int>(items)};
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(session.run(kernel, {{items}}, printed.results));
  printed.text = testing::internal::GetCapturedStdout();
  return printed;
}

struct Example {
  const char* arguments;
  const char* text;
};

void expectExamples(std::initializer_list<Example> examples, int result) {
  std::string statements;
  std::string expected;
  for (const Example& example : examples) {
    statements += "result += printf(" + std::string(example.arguments) + "); printf(\"\\n\");\n";
    expected += std::string(example.text) + "\n";
  }
  const Printed printed = print(statements);
  EXPECT_EQ(printed.text, expected);
  EXPECT_EQ(printed.results[0], result * static_cast<int>(examples.size()));
}

TEST(Printf, FormatsScalarsAndVectors) {
  expectExamples(
      {
          {R"("100%% plain")", "100% plain"},
          {R"("")", ""},
          {R"("%d|%5i|%-5d|%+d|% d|%05d|%.3d|%.0d", -1, 2, 3, 4, 5, -6, 7, 0)", "-1|    2|3    |+4| 5|-0006|007|"},
          {R"("%u %o %#x %#X", -1, 8, 255, 255)", "4294967295 10 0xff 0XFF"},
          {R"("%hhd %hhu %hd %ld %lu", 200, -1, 40000, LONG_MIN, ULONG_MAX)",
           "-56 255 -25536 -9223372036854775808 18446744073709551615"},
          {R"("%f %.2e %G %a %#.0f %8.3f", 1.5f, 12345.678, 1e-10, 0.5f, 2.0f, -3.14159f)",
           "1.500000 1.23e+04 1E-10 0x1p-1 2.   -3.142"},
          {R"("%f %F %05f", INFINITY, NAN, -INFINITY)", "inf NAN  -inf"},
          {R"("%.60f", 0.5)", "0.500000000000000000000000000000000000000000000000000000000000"},
          {R"("%c%3c|%s|%6s|%-6s|%.2s", 'a', 'b', "50%d", "ab", "ab", "abc")", "a  b|50%d|    ab|ab    |ab"},
          {R"("%p", (global void*)0x1234)", "0x1234"},
          {R"("%2.2v4hlf", (float4)(1, 2, 3, 4))", "1.00,2.00,3.00,4.00"},
          {R"("%#v4hhx %v2hhd", (uchar4)(250, 251, 252, 253), (char2)(-1, 2))", "0xfa,0xfb,0xfc,0xfd -1,2"},
          {R"("%v3hd %v2lu %v3lg %d", (short3)(-1, 0, 1), (ulong2)(1, -1), (double3)(0.1), 9)",
           "-1,0,1 1,18446744073709551615 0.1,0.1,0.1 9"},
          {R"("%f %a %v3hg", (half)0.1f, -HALF_MIN / 4, (half3)(1.5h, HALF_MAX, -INFINITY))",
           "0.099976 -0x1p-16 1.5,65504,-inf"},
          {R"("%v16hlu", (uint16)(7))", "7,7,7,7,7,7,7,7,7,7,7,7,7,7,7,7"},
          {R"("%d", 1, 2, 3)", "1"},
      },
      0);
}

TEST(Printf, ForgivesSlipsThatHaveOneMeaning) {
  expectExamples(
      {
          {R"("%d %zu %lld %ld", get_global_size(0), sizeof(int), -2L, -3)", "1 4 -2 -3"},
          {R"("%v2f %v2d", (float2)(1, 2), (short2)(-1, 2))", "1.000000,2.000000 -1,2"},
          {R"("%s", (constant char*)0)", "(null)"},
      },
      0);
}

TEST(Printf, ShowsABadConversionAsItStandsAndFails) {
  expectExamples(
      {
          {R"("%d and %d", 1)", "1 and %d"},
          {R"("%s then %d", 12345, 6)", "%s then 6"},
          {R"("%f %d", 1, 2.0f)", "%f %d"},
          {R"("%v4hld %d", (int2)(1, 2), 3)", "%v4hld 3"},
          {R"("%v0d %v99999999999d", 1, 2)", "%v0d %v99999999999d"},
          {R"("%n", results)", "%n"},
          {R"("%*d", 1, 2)", "%*d"},
          {R"("%99999999999999999999d %.70000f", 1, 2.0)", "%99999999999999999999d %.70000f"},
          {R"("%hhhd", 1)", "%hhhd"},
          {R"("cut %-5.")", "cut %-5."},
          {R"("%d %d", (struct { int x[9]; }){{1}}, 2)", "%d 2"},
      },
      -1);
}

TEST(Printf, OnlyActiveWorkItemsPrintAndEachCallStaysWhole) {
  const Printed printed = print(R"(if (i % 3 == 0) printf("<%04d %v2hld>", i, (int2)(i % 2, 7));)", 3000);
  constexpr size_t kLength = 10;
  std::vector<std::string> actual;
  for (size_t at = 0; at < printed.text.size(); at += kLength) actual.push_back(printed.text.substr(at, kLength));
  std::ranges::sort(actual);
  std::vector<std::string> expected;
  for (int i = 0; i < 3000; i += 3)
    expected.push_back("<" + std::to_string(10000 + i).substr(1) + " " + std::to_string(i % 2) + ",7>");
  EXPECT_EQ(actual, expected);
}

TEST(Printf, CallsFailOnceTheAdvertisedBufferIsFull) {
  constexpr size_t kField = 32768;
  size_t capacity = 0;
  check(clGetDeviceInfo(Session().device(), CL_DEVICE_PRINTF_BUFFER_SIZE, sizeof capacity, &capacity, nullptr));
  const Printed printed = print(R"(result = printf("%32768d", i);)", capacity / kField + 5);
  EXPECT_EQ(printed.text.size(), capacity);
  EXPECT_EQ(std::ranges::count(printed.results, -1), 5);
}

TEST(Printf, IgnoresAndKeepsTheHostsRoundingMode) {
  std::fesetround(FE_UPWARD);
  const Printed printed = print(R"(printf("%.1f", 0.125f);)");
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(printed.text, "0.1");
}

}  // namespace
}  // namespace weft::test
