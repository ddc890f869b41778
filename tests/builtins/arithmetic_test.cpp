// The integer, common and relational families.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "elementwise.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

using Wide = __int128;
using Maybe = std::optional<Expected>;
using In = const Operands&;

Wide whole(Number value) { return static_cast<Wide>(value); }

uint64_t bitsOf(const Type& type, Number value) {
  uint64_t bits = 0;
  type.write(value, reinterpret_cast<unsigned char*>(&bits));
  return bits;
}

// Products of two ulongs need all 128 bits, so they are unsigned.
Wide highHalf(const Type& type, In x) {
  if (type.kind == Type::kSigned) return whole(x.a) * whole(x.b) >> type.bits;
  return static_cast<unsigned __int128>(x.a) * static_cast<unsigned __int128>(x.b) >> type.bits;
}

Number saturatedMad(const Type& type, In x) {
  if (std::fabs(x.a * x.b) > 0x1p66L) return type.saturate(x.a * x.b);
  return type.saturate(static_cast<Number>(whole(x.a) * whole(x.b) + whole(x.c)));
}

Number rotated(const Type& type, In x) {
  const Wide bits = bitsOf(type, x.a);
  const auto count = bitsOf(type, x.b) % type.bits;
  return type.wrap(bits << count | bits >> (type.bits - count));
}

Maybe clamped(In x) { return x.b <= x.c ? Maybe(std::clamp(x.a, x.b, x.c)) : std::nullopt; }

void add(std::vector<Case>& cases, std::initializer_list<Case> more) { cases.insert(cases.end(), more); }

std::vector<Case> integerCases() {
  std::vector<Case> cases;
  for (const Type& t : kIntegers) {
    const Type u = integerType(Type::kUnsigned, t.bits);
    add(cases,
        {
            {"abs(a)", u, {t}, [](In x) { return std::fabs(x.a); }},
            {"abs_diff(a, b)", u, {t, t}, [](In x) { return std::fabs(x.a - x.b); }},
            {"add_sat(a, b)", t, {t, t}, [=](In x) { return t.saturate(x.a + x.b); }},
            {"sub_sat(a, b)", t, {t, t}, [=](In x) { return t.saturate(x.a - x.b); }},
            {"hadd(a, b)", t, {t, t}, [=](In x) { return t.wrap((whole(x.a) + whole(x.b)) >> 1); }},
            {"rhadd(a, b)", t, {t, t}, [=](In x) { return t.wrap((whole(x.a) + whole(x.b) + 1) >> 1); }},
            {"min(a, b)", t, {t, t}, [](In x) { return std::min(x.a, x.b); }},
            {"max(a, b)", t, {t, t}, [](In x) { return std::max(x.a, x.b); }},
            {"clamp(a, b, c)", t, {t, t, t}, clamped},
            {"clz(a)", t, {t}, [=](In x) -> Number { return t.bits - std::bit_width(bitsOf(t, x.a)); }},
            {"ctz(a)", t, {t}, [=](In x) -> Number { return std::min(t.bits, std::countr_zero(bitsOf(t, x.a))); }},
            {"popcount(a)", t, {t}, [=](In x) -> Number { return std::popcount(bitsOf(t, x.a)); }},
            {"rotate(a, b)", t, {t, t}, [=](In x) { return rotated(t, x); }},
            {"mul_hi(a, b)", t, {t, t}, [=](In x) { return t.wrap(highHalf(t, x)); }},
            {"mad_hi(a, b, c)", t, {t, t, t}, [=](In x) { return t.wrap(highHalf(t, x) + whole(x.c)); }},
            {"mad_sat(a, b, c)", t, {t, t, t}, [=](In x) { return saturatedMad(t, x); }},
        });
    if (t.bits < 64)
      cases.push_back({"upsample(a, b)", integerType(t.kind, 2 * t.bits), {t, u}, [=](In x) {
                         return std::ldexp(x.a, t.bits) + x.b;
                       }});
  }
  for (const Type& t : {kInt, kUint}) {
    const auto top24 = [](Number value) { return whole(value) >> 8; };
    add(cases, {
                   {"mul24(a >> 8, b >> 8)", t, {t, t}, [=](In x) { return t.wrap(top24(x.a) * top24(x.b)); }},
                   {"mad24(a >> 8, b >> 8, c)",
                    t,
                    {t, t, t},
                    [=](In x) { return t.wrap(top24(x.a) * top24(x.b) + whole(x.c)); }},
               });
  }
  return cases;
}

TEST(Integer, Scalars) { expectOnScalars(integerCases()); }
TEST(Integer, Vectors) { expectOnVectors(integerCases()); }

TEST(Integer, VectorsWithScalarBounds) {
  std::vector<Case> cases;
  for (const Type& t : kIntegers)
    add(cases, {
                   {"min(a, b)", t, {t, t}, [](In x) { return std::min(x.a, x.b); }, "b"},
                   {"max(a, b)", t, {t, t}, [](In x) { return std::max(x.a, x.b); }, "b"},
                   {"clamp(a, b, c)", t, {t, t, t}, clamped, "bc"},
               });
  expectOnVectors(cases);
}

std::vector<Case> bitFieldCases() {
  std::vector<Case> cases;
  for (const Type& t : kIntegers) {
    // The low byte of c picks the offset, and the next one any count that fits.
    const std::string field =
        substitute("(c & 255) % #N, (c >> 8 & 255) % (#N - (c & 255) % #N))", {{"#N", std::to_string(t.bits + 1)}});
    const auto offset = [=](In x) { return (whole(x.c) & 255) % (t.bits + 1); };
    const auto mask = [=](In x) { return (Wide{1} << (whole(x.c) >> 8 & 255) % (t.bits + 1 - offset(x))) - 1; };
    const auto extracted = [=](In x) { return bitsOf(t, x.a) >> (offset(x) % 64) & mask(x); };
    const auto inserted = [=](In x) {
      return t.wrap((whole(x.a) & ~(mask(x) << offset(x))) | (whole(x.b) & mask(x)) << offset(x));
    };
    const auto extended = [=](In x) -> Number { return extracted(x) - (extracted(x) > mask(x) / 2 ? mask(x) + 1 : 0); };
    const auto reversed = [=](In x) {
      Wide bits = 0;
      for (int i = 0; i < t.bits; ++i) bits = bits << 1 | (whole(x.a) >> i & 1);
      return t.wrap(bits);
    };
    add(cases,
        {
            {"bit_reverse(a)", t, {t}, reversed},
            {"bitfield_insert(a, b, " + field, t, {t, t, kUint}, inserted, "c"},
            {"bitfield_extract_signed(a, " + field, integerType(Type::kSigned, t.bits), {t, t, kUint}, extended, "c"},
            {"bitfield_extract_unsigned(a, " + field,
             integerType(Type::kUnsigned, t.bits),
             {t, t, kUint},
             [=](In x) -> Number { return extracted(x); },
             "c"},
        });
  }
  return cases;
}

TEST(BitField, Scalars) { expectOnScalars(bitFieldCases()); }
TEST(BitField, Vectors) { expectOnVectors(bitFieldCases()); }

TEST(Integer, DotProductsOfBytesInEveryVersionOfTheLanguage) {
  std::vector<Case> cases;
  for (const auto& [first, second] : {std::pair(kUchar, kUchar), {kChar, kChar}, {kUchar, kChar}, {kChar, kUchar}}) {
    const Type& r = first == kUchar && second == kUchar ? kUint : kInt;
    const auto dot = [=](In x) {
      Number sum = 0;
      for (int shift = 0; shift < 32; shift += 8)
        sum += first.wrap(whole(x.a) >> shift) * second.wrap(whole(x.b) >> shift);
      return sum;
    };
    const auto accumulated = [=](In x) { return r.saturate(dot(x) + x.c); };
    const std::string signs{first == kChar ? 's' : 'u', second == kChar ? 's' : 'u'};
    const auto call = [&](const char* text) {
      return substitute(text, {{"#A", first.name}, {"#B", second.name}, {"#S", signs}, {"#R", r.name}});
    };
    add(cases, {
                   {call("dot(as_#A4(a), as_#B4(b))"), r, {kUint, kUint}, dot},
                   {call("dot_4x8packed_#S_#R(a, b)"), r, {kUint, kUint}, dot},
                   {call("dot_acc_sat(as_#A4(a), as_#B4(b), c)"), r, {kUint, kUint, r}, accumulated},
                   {call("dot_acc_sat_4x8packed_#S_#R(a, b, c)"), r, {kUint, kUint, r}, accumulated},
               });
  }
  for (const char* option : {"-cl-std=CL1.2", "-cl-std=CL3.0"}) expectOnScalars(cases, option);
}

bool isModerate(In x) { return std::fabs(x.a) + std::fabs(x.b) + std::fabs(x.c) < 1e30; }

Maybe within2Ulp(const Type& type, Number value) {
  if (std::fabs(value) > type.highest()) return std::nullopt;
  return Expected(value, 2 * type.epsilon() * std::max(std::fabs(value), type.smallestNormal()));
}

Maybe smoothstep(const Type& type, In x) {
  if (!isModerate(x) || x.a >= x.b) return std::nullopt;
  const Number t = std::clamp((x.c - x.a) / (x.b - x.a), 0.0L, 1.0L);
  return Expected(t * t * (3 - 2 * t), 8 * type.epsilon());
}

Maybe mix(const Type& type, In x) {
  if (!isModerate(x) || x.c < 0 || x.c > 1) return std::nullopt;
  return Expected(x.a + (x.b - x.a) * x.c,
                  2 * type.epsilon() * (std::fabs(x.a) + std::fabs(x.b) + type.smallestNormal()));
}

Maybe realClamp(const Type& type, In x) {
  if (x.b > x.c) return std::nullopt;
  // fmin and fmax may return either zero.
  return Expected(std::fmin(std::fmax(x.a, x.b), x.c), type.smallestNormal() * type.epsilon() / 2);
}

std::vector<Case> commonCases(bool mixed) {
  const auto scalars = [=](const char* letters) { return mixed ? letters : ""; };
  std::vector<Case> cases;
  for (const Type& t : kReals)
    add(cases,
        {
            {"min(a, b)",
             t,
             {t, t},
             [](In x) { return isModerate(x) ? Maybe(x.b < x.a ? x.b : x.a) : std::nullopt; },
             scalars("b")},
            {"max(a, b)",
             t,
             {t, t},
             [](In x) { return isModerate(x) ? Maybe(x.a < x.b ? x.b : x.a) : std::nullopt; },
             scalars("b")},
            {"clamp(a, b, c)", t, {t, t, t}, [=](In x) { return realClamp(t, x); }, scalars("bc")},
            {"mix(a, b, c)", t, {t, t, t}, [=](In x) { return mix(t, x); }, scalars("c")},
            {"step(a, b)", t, {t, t}, [](In x) -> Number { return x.b < x.a ? 0 : 1; }, scalars("a")},
            {"smoothstep(a, b, c)", t, {t, t, t}, [=](In x) { return smoothstep(t, x); }, scalars("ab")},
            {"degrees(a)", t, {t}, [=](In x) { return within2Ulp(t, x.a * 180 / std::numbers::pi_v<Number>); }},
            {"radians(a)", t, {t}, [=](In x) { return within2Ulp(t, x.a * std::numbers::pi_v<Number> / 180); }},
            {"sign(a)", t, {t}, [](In x) { return std::isnan(x.a) ? 0
                                                  : x.a == 0      ? x.a
                                                                  : std::copysign(1.0L, x.a); }},
        });
  return cases;
}

TEST(Common, Scalars) { expectOnScalars(commonCases(false)); }
TEST(Common, Vectors) { expectOnVectors(commonCases(false)); }
TEST(Common, VectorsWithScalars) { expectOnVectors(commonCases(true)); }

std::vector<Case> relationalCases(bool vectors) {
  std::vector<Case> cases;
  for (const Type& t : kReals) {
    const auto test = [&](const char* expression, const std::function<bool(In)>& holds) {
      const Type result = vectors ? integerType(Type::kSigned, t.bits) : kInt;
      cases.push_back({expression, result, {t, t}, [=](In x) -> Number { return holds(x) ? (vectors ? -1 : 1) : 0; }});
    };
    test("isequal(a, b)", [](In x) { return x.a == x.b; });
    test("isnotequal(a, b)", [](In x) { return x.a != x.b; });
    test("isgreater(a, b)", [](In x) { return x.a > x.b; });
    test("isgreaterequal(a, b)", [](In x) { return x.a >= x.b; });
    test("isless(a, b)", [](In x) { return x.a < x.b; });
    test("islessequal(a, b)", [](In x) { return x.a <= x.b; });
    test("islessgreater(a, b)", [](In x) { return std::islessgreater(x.a, x.b); });
    test("isordered(a, b)", [](In x) { return !std::isunordered(x.a, x.b); });
    test("isunordered(a, b)", [](In x) { return std::isunordered(x.a, x.b); });
    test("isfinite(a)", [](In x) { return std::isfinite(x.a); });
    test("isinf(a)", [](In x) { return std::isinf(x.a); });
    test("isnan(a)", [](In x) { return std::isnan(x.a); });
    test("isnormal(a)", [=](In x) { return std::isfinite(x.a) && std::fabs(x.a) >= t.smallestNormal(); });
    test("signbit(a)", [](In x) { return std::signbit(x.a); });
  }
  for (const Type& t : kTypes) {
    for (const Type::Kind kind : {Type::kSigned, Type::kUnsigned}) {
      const Type mask = integerType(kind, t.bits);
      cases.push_back({"select(a, b, c)", t, {t, t, mask}, [=](In x) {
                         return bitsOf(mask, x.c) >> (vectors ? t.bits - 1 : 0) ? x.b : x.a;
                       }});
    }
    const Type u = integerType(Type::kUnsigned, t.bits);
    cases.push_back({substitute("as_#U$(bitselect(as_#T$(a), as_#T$(b), as_#T$(c)))", {{"#T", t.name}, {"#U", u.name}}),
                     u,
                     {u, u, u},
                     [=](In x) { return u.wrap((whole(x.a) & ~whole(x.c)) | (whole(x.b) & whole(x.c))); }});
  }
  return cases;
}

TEST(Relational, Scalars) { expectOnScalars(relationalCases(false)); }
TEST(Relational, Vectors) { expectOnVectors(relationalCases(true)); }

TEST(Relational, AnyAndAllLookAtTheTopBitOfEveryComponent) {
  constexpr int kSizes[] = {1, 2, 3, 4, 8, 16};
  constexpr size_t kItems = 32;
  const Session session;
  for (const Type& type : {kChar, kShort, kInt, kLong}) {
    // Work-item i has one negative component, at i, in `one`; and one that is not in `rest`.
    const std::string source = substitute(R"(
      #define TESTS(n, s) out[n] = any(one.s) | all(one.s) << 1 | any(rest.s) << 2 | all(rest.s) << 3
      kernel void k(global int* out) {
        #T16 place = (#T16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        #T16 one = (place == (#T)get_global_id(0)) ^ (#T)1, rest = ~one;
        out += 6 * get_global_id(0);
        TESTS(0, s0); TESTS(1, s01); TESTS(2, s012); TESTS(3, s0123); TESTS(4, lo); TESTS(5, s0123456789abcdef);
      })",
                                          {{"#T", type.name}});
    std::vector<int> actual(kItems * std::size(kSizes));
    session.run(source, {{kItems}}, actual);

    std::vector<int> expected;
    for (int i = 0; i < static_cast<int>(kItems); ++i)
      for (const int size : kSizes) expected.push_back(i >= size ? 0b1100 : size == 1 ? 0b0011 : 0b0101);
    EXPECT_EQ(actual, expected) << type.name;
  }
}

}  // namespace
}  // namespace weft::test
