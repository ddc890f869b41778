#include <gtest/gtest.h>

#include <cmath>

#include "elementwise.hpp"

namespace weft::test {
namespace {

Case conversion(const Type& to, const Type& from, bool saturates, const RoundingSuffix& suffix) {
  const auto reference = [=](const Operands& x) -> std::optional<Expected> {
    if (to.isReal()) return to.round(x.a, suffix.rounding);
    const Number whole = roundToWhole(x.a, suffix.rounding);
    if (saturates) return to.saturate(whole);
    if (!from.isReal()) return to.wrap(static_cast<__int128>(whole));
    return to.saturate(whole) == whole ? std::optional<Expected>(whole) : std::nullopt;
  };
  return {"convert_" + std::string(to.name) + (saturates ? "$_sat" : "$") + suffix.text + "(a)", to, {from}, reference};
}

std::vector<Case> conversionsTo(const Type& to) {
  std::vector<RoundingSuffix> suffixes(std::begin(kRoundingSuffixes), std::end(kRoundingSuffixes));
  suffixes.push_back({"", to.isReal() ? Rounding::kNearestEven : Rounding::kTowardZero});
  std::vector<Case> cases;
  size_t turn = 0;
  for (const Type& from : kTypes) {
    // Between integers the suffix changes nothing, so the suffixes take turns.
    const bool rounds = to.isReal() || from.isReal();
    for (const RoundingSuffix& suffix : rounds ? suffixes : std::vector{suffixes[turn++ % suffixes.size()]}) {
      cases.push_back(conversion(to, from, false, suffix));
      if (!to.isReal()) cases.push_back(conversion(to, from, true, suffix));
    }
  }
  return cases;
}

std::vector<Case> conversions() {
  std::vector<Case> cases;
  for (const Type& to : kTypes)
    for (Case& subject : conversionsTo(to)) cases.push_back(std::move(subject));
  return cases;
}

TEST(Conversion, Scalars) { expectOnScalars(conversions()); }

TEST(Conversion, Vectors) {
  // Vectors come from the scalars' own definitions and take long to compile, so a third of them will do.
  const std::vector<Case> all = conversions();
  std::vector<Case> cases;
  for (size_t i = 0; i < all.size(); i += 3) cases.push_back(all[i]);
  expectOnVectors(cases);
}

std::vector<Case> halfCases() {
  std::vector<Case> cases{{"a", kFloat, {kHalf}, [](const Operands& x) { return x.a; }, "", "vstore$", true}};
  for (const Type& from : {kFloat, kDouble}) {
    cases.push_back({"a", kHalf, {from}, [](const Operands& x) { return kHalf.round(x.a); }, "", "vstore_half$"});
    for (const RoundingSuffix& suffix : kRoundingSuffixes)
      cases.push_back({"a",
                       kHalf,
                       {from},
                       [=](const Operands& x) { return kHalf.round(x.a, suffix.rounding); },
                       "",
                       std::string("vstore_half$") + suffix.text});
  }
  return cases;
}

TEST(Half, Scalars) { expectOnScalars(halfCases()); }
TEST(Half, Vectors) { expectOnVectors(halfCases()); }

}  // namespace
}  // namespace weft::test
