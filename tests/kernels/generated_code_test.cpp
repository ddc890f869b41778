// Code in the shapes that programs write: large switches, forests of decision trees, chains and long formulas.
#include <gmock/gmock.h>

#include <climits>
#include <functional>
#include <numeric>
#include <random>

#include "support/session.hpp"

namespace weft::test {
namespace {

using std::to_string;
using Ints = std::vector<cl_int>;
using Words = std::vector<cl_uint>;

class GeneratedCode : public testing::Test, public Session {
 protected:
  // Runs `body`, which sets r from x, on each input.
  void expectResults(const std::string& body, const Ints& inputs, const std::function<int(int)>& expected) const {
    Ints out(inputs.size());
    run("kernel void k(global const int* in, global int* out) { int x = in[get_global_id(0)], r = 0;" + body +
            "out[get_global_id(0)] = r; }",
        {{inputs.size()}}, inputs, out);
    for (size_t i = 0; i < inputs.size(); ++i) ASSERT_EQ(out[i], expected(inputs[i])) << "for " << inputs[i];
  }
};

Ints between(int first, int last) {
  Ints values(last - first + 1);
  std::iota(values.begin(), values.end(), first);
  values.insert(values.end(), {INT_MIN, INT_MIN + 1, INT_MAX - 1, INT_MAX});
  std::ranges::shuffle(values, std::mt19937(values.size()));
  return values;
}

int scrambled(int x) { return (x * x * 31 + 7) % 1009; }

TEST_F(GeneratedCode, SwitchPicksSeveralConstantsAroundHoles) {
  const auto isCase = [](int x) { return x >= -100 && x < 156 && scrambled(x) % 3 != 0; };
  std::string body = "char c; double d; bool b; float4 v; switch (x) {";
  for (int x = -100; x < 156; ++x)
    if (isCase(x))
      body += "case " + to_string(x) + ": c = " + to_string(x / 2) + "; d = " + to_string(scrambled(x)) +
              "; b = " + to_string(x & 1) + "; v = (float4)(1, 2, " + to_string(x) + ", 4); break;";
  body += "default: c = 1; d = 2; b = true; v = 3; } r = c + (int)d * 8 + (b ? 50000 : 0) + (int)v.z * 3;";
  expectResults(body, between(-120, 170),
                [&](int x) { return isCase(x) ? x / 2 + scrambled(x) * 8 + (x & 1) * 50000 + x * 3 : 50026; });
}

TEST_F(GeneratedCode, SwitchKeepsUnlikeCasesAndDistantOnes) {
  std::string body = "r = x >> 1; switch (x) { case 7: r = in[0] - in[0]; case 8: r += 5; break; case INT_MIN: r = 1;";
  body += "break;";
  for (const int first : {10, 5000})
    for (int x = first; x < first + 40; ++x)
      body += "case " + to_string(x) + ": r " + (x % 2 != 0 ? "^= " : "*= ") + to_string(scrambled(x)) + "; break;";
  expectResults(body + "}", between(0, 5100), [](int x) {
    if (x == 7 || x == 8 || x == INT_MIN) return x == 7 ? 5 : x == 8 ? 9 : 1;
    if ((x < 10 || x >= 50) && (x < 5000 || x >= 5040)) return x >> 1;
    return x % 2 != 0 ? x >> 1 ^ scrambled(x) : (x >> 1) * scrambled(x);
  });
}

TEST_F(GeneratedCode, SwitchCoversEveryValueOfAByte) {
  std::string body = "switch ((uchar)x) {";
  for (int x = 0; x < 256; ++x) body += "case " + to_string(x) + ": r = " + to_string(scrambled(x) % 3) + "; break;";
  expectResults(body + "}", between(-300, 300), [](int x) { return scrambled(x & 255) % 3; });
}

TEST_F(GeneratedCode, SwitchOnALongSeesItsHighBits) {
  std::string body = "switch ((long)(x & 1) << 32 | x >> 1 & 31) {";
  for (int x = 0; x < 20; ++x) body += "case " + to_string(x) + ": r = " + to_string(scrambled(x)) + "; break;";
  expectResults(body + "}", between(0, 70),
                [](int x) { return (x & 1) == 0 && (x >> 1 & 31) < 20 ? scrambled(x >> 1 & 31) : 0; });
}

TEST_F(GeneratedCode, SwitchOnALoopCounter) {
  std::string body = "for (int i = 0; i < get_global_size(0); i++) switch (i) {";
  int sum = 0;
  for (int x = 0; x < 30; ++x) {
    body += "case " + to_string(x) + ": r += " + to_string(scrambled(x)) + "; break;";
    sum += scrambled(x);
  }
  expectResults(body + "}", between(0, 40), [&](int /*x*/) { return sum; });
}

// Node n has the children 2n and 2n + 1, and tests one bit.
constexpr int kLeaves = 256;

std::string tree(int salt, int node) {
  if (node >= kLeaves) return "r = r * 3 + " + to_string(scrambled(node + salt)) + ";";
  return "if (x >> " + to_string(scrambled(node + salt) % 11) + " & 1) {" + tree(salt, 2 * node + 1) + "} else {" +
         tree(salt, 2 * node) + "}";
}

TEST_F(GeneratedCode, ForestOfDecisionTrees) {
  expectResults(tree(0, 1) + tree(1, 1), between(0, 2047), [](int x) {
    int r = 0;
    for (const int salt : {0, 1}) {
      int node = 1;
      while (node < kLeaves) node = 2 * node + (x >> scrambled(node + salt) % 11 & 1);
      r = r * 3 + scrambled(node + salt);
    }
    return r;
  });
}

TEST_F(GeneratedCode, ShallowTreesReadFieldsOfARecord) {
  constexpr int kFields = 6;
  constexpr size_t kItems = 45;
  constexpr int kTrees = 40;
  const auto field = [](int n) { return "x[" + to_string(scrambled(n) % kFields) + "]"; };
  std::string source = "kernel void k(global const int* in, global int* out) { int r = 0;";
  source += "global const int* x = in + get_global_id(0) * " + to_string(kFields) + ";";
  for (int n = 0; n < kTrees; ++n) source += "if (" + field(n) + " < 500) r += " + field(n + kTrees) + "; else r ^= 9;";
  Ints in(kItems * kFields);
  for (size_t i = 0; i < in.size(); ++i) in[i] = scrambled(static_cast<int>(i));
  Ints out(kItems);
  run(source + "out[get_global_id(0)] = r; }", {{kItems}}, in, out);
  for (size_t i = 0; i < kItems; ++i) {
    const auto x = [&](int n) { return in[i * kFields + scrambled(n) % kFields]; };
    int r = 0;
    for (int n = 0; n < kTrees; ++n) r = x(n) < 500 ? r + x(n + kTrees) : r ^ 9;
    EXPECT_EQ(out[i], r);
  }
}

TEST_F(GeneratedCode, LongElseIfChain) {
  std::string body;
  for (int n = 0; n < 20; ++n)
    body += "if (x < " + to_string(n * 3) + ") r = (x & 255) * " + to_string(scrambled(n)) + " ^ 5; else ";
  expectResults(body + "r = -1;", between(-5, 70),
                [](int x) { return x >= 57 ? -1 : (x & 255) * scrambled(x < 0 ? 0 : x / 3 + 1) ^ 5; });
}

TEST_F(GeneratedCode, LongFormulaKeepsEarlyValues) {
  constexpr int kSteps = 1600;
  std::string body = "uint t0 = x;";
  for (int n = 1; n < kSteps; ++n)
    body += "uint t" + to_string(n) + " = (t" + to_string(n - 1) + " * 5u ^ t" + to_string(scrambled(n) % n) +
            ") + (uint)get_num_groups(1) * " + to_string(n) + "u;";
  expectResults(body + "r = t" + to_string(kSteps - 1) + ";", between(0, 40), [](int x) {
    Words t{static_cast<cl_uint>(x)};
    for (int n = 1; n < kSteps; ++n) t.push_back((t.back() * 5 ^ t[scrambled(n) % n]) + n);
    return static_cast<int>(t.back());
  });
}

}  // namespace
}  // namespace weft::test
