#include <bit>
#include <climits>
#include <limits>
#include <numbers>
#include <random>

#include "samples.hpp"

namespace weft::test {
namespace {

template <class Real>
class Sampler {
 public:
  explicit Sampler(uint64_t seed) : engine_(seed) {}

  Arguments<Real> next() {
    const Real x = value();
    const Real y = partnerOf(x);
    return {x, y, below(2) != 0 ? value() : nudged(-x * y), integerFor(x)};
  }

 private:
  using Limits = std::numeric_limits<Real>;
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

  uint64_t below(uint64_t limit) { return engine_() % limit; }
  double withinOne() { return static_cast<double>(static_cast<int64_t>(engine_())) * 0x1p-63; }
  double withinPowerOfTwo(int most) { return std::ldexp(withinOne(), static_cast<int>(below(most + 1))); }
  double anyExponent() { return withinOne() * (Limits::max_exponent + Limits::digits); }

  // OpenCL leaves signalling NaNs undefined.
  static Real fromBits(Bits bits) {
    const Real x = std::bit_cast<Real>(bits);
    return std::isnan(x) ? Limits::quiet_NaN() : x;
  }

  Real nudged(Real x) { return fromBits(std::bit_cast<Bits>(x) + static_cast<Bits>(below(7)) - 3); }

  Real value() {
    switch (below(10)) {
      case 0:
      case 1: return fromBits(static_cast<Bits>(engine_()));
      case 2: return withinOne();
      case 3: return 4 * withinOne();
      case 4: return withinPowerOfTwo(11);
      case 5: return std::ldexp(withinPowerOfTwo(2 * Limits::digits), -Limits::digits);
      case 6: return std::copysign(1 + std::ldexp(withinPowerOfTwo(Limits::digits), -Limits::digits), withinOne());
      case 7: return nudged(std::rint(withinPowerOfTwo(below(2) != 0 ? 10 : Limits::digits)) / 2);
      case 8: return nudged(std::rint(withinPowerOfTwo(40)) * std::numbers::pi_v<long double> / 2);
      default: return withinPowerOfTwo(Limits::digits + 4) * Limits::denorm_min();
    }
  }

  // Independent values would nearly always make a power overflow, and seldom have a short quotient.
  Real partnerOf(Real x) {
    switch (below(5)) {
      case 0: return anyExponent() / std::log2(std::abs(x));
      case 1: return x * withinPowerOfTwo(3);
      case 2: return nudged(2 * (x / std::rint(withinPowerOfTwo(Limits::digits + 2))));
      default: return value();
    }
  }

  int integerFor(Real x) {
    const double inRange = anyExponent() / std::log2(std::abs(x));
    if (below(3) == 0 && std::abs(inRange) < INT_MAX) return static_cast<int>(inRange);
    return static_cast<int>(withinPowerOfTwo(below(4) != 0 ? 12 : 30));
  }

  std::mt19937_64 engine_;
};

}  // namespace

template <class Real>
std::vector<Arguments<Real>> edgeArguments() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values{Limits::quiet_NaN()};
  for (const Real magnitude : {Real{0},
                               Limits::denorm_min(),
                               Limits::min() - Limits::denorm_min(),
                               Limits::min(),
                               Limits::epsilon(),
                               Real{0.5} - Limits::epsilon() / 4,
                               Real{0.5},
                               1 - Limits::epsilon() / 2,
                               Real{1},
                               1 + Limits::epsilon(),
                               Real{1.5},
                               Real{2},
                               Real{3},
                               Real{Limits::max_exponent},
                               std::log(Limits::max()),
                               1 / Limits::epsilon() + 1,
                               2 / Limits::epsilon(),
                               std::sqrt(Limits::max()),
                               Limits::max() / 2,
                               Limits::max(),
                               Limits::infinity()})
    values.insert(values.end(), {magnitude, -magnitude});
  const std::vector<int> integers{0, 1, -1, 2, -2, 3, -3, 128, -150, 1024, -1075, 2100, -2100, INT_MAX, INT_MIN};

  std::vector<Arguments<Real>> result;
  for (size_t i = 0; i < values.size(); ++i)
    for (size_t j = 0; j < values.size(); ++j)
      result.push_back({values[i], values[j], values[(i + 2 * j) % values.size()], integers[j % integers.size()]});
  return result;
}

template <class Real>
std::vector<Arguments<Real>> randomArguments(size_t count, uint64_t seed) {
  Sampler<Real> sampler(seed);
  std::vector<Arguments<Real>> result(count);
  for (Arguments<Real>& arguments : result) arguments = sampler.next();
  return result;
}

template std::vector<Arguments<float>> edgeArguments();
template std::vector<Arguments<double>> edgeArguments();
template std::vector<Arguments<float>> randomArguments(size_t, uint64_t);
template std::vector<Arguments<double>> randomArguments(size_t, uint64_t);

}  // namespace weft::test
