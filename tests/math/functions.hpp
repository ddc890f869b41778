// Every math built-in, with its error bound and a reference computed on the host.
#pragma once

#include <cmath>
#include <string>
#include <type_traits>
#include <vector>

namespace weft::test {

// The type of the references: 29 bits more than float, 11 more than double.
template <class Real>
using Wide = std::conditional_t<std::is_same_v<Real, float>, double, long double>;

template <class Real>
inline constexpr const char* kTypeName = std::is_same_v<Real, float> ? "float" : "double";

// A function takes those that it needs. A kernel sees the same layout.
template <class Real>
struct Arguments {
  Real x = 0;
  Real y = 0;
  Real z = 0;
  int n = 0;
};

enum class Takes { kX, kXY, kXYZ, kXN };

template <class Real>
struct Function {
  std::string name;
  Takes takes;
  // Of x, y, z and n. A second result goes to `second` or `secondInt`.
  std::string expression;
  double bound;  // in ULP; 0.5 is correct rounding
  Wide<Real> (*reference)(Wide<Real> x, Wide<Real> y, Wide<Real> z, int n);

  // Where the specification sets no bound, `bound` is Weft's own, and holds for the arguments that this accepts.
  bool (*ownDomain)(const Arguments<Real>& arguments, Wide<Real> exact) = nullptr;
  // Smaller results are judged in the ULP of this one.
  Real leastScale = 0;
  bool signsZero = true;
};

template <class Real>
const std::vector<Function<Real>>& functions();

}  // namespace weft::test
