#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <limits>
#include <sstream>

#include "measure.hpp"

namespace weft::test {

template <class Real>
double ulpError(double result, Wide<Real> exact, Real leastScale) {
  using Limits = std::numeric_limits<Real>;
  using W = Wide<Real>;
  if (std::isnan(result) || std::isnan(exact)) return std::isnan(result) == std::isnan(exact) ? 0 : INFINITY;
  if (result == 0 && std::signbit(result) != std::signbit(exact)) return INFINITY;
  if (result == exact || (std::isinf(result) && result == static_cast<Real>(exact))) return 0;
  if (std::isinf(exact) || (exact == 0 && leastScale == 0)) return INFINITY;

  // An infinity stands for the next power of two. A power of two has the ULP of the numbers below it.
  const W value = std::isinf(result) ? std::copysign(std::ldexp(W{1}, Limits::max_exponent), W{result}) : result;
  int exponent = 0;
  if (std::frexp(std::max<W>(std::abs(exact), leastScale), &exponent) == 0.5) --exponent;
  return std::ldexp(std::abs(value - exact), Limits::digits - std::max(exponent, Limits::min_exponent));
}

template <class Real>
std::string Accuracy<Real>::worstCall(const Function<Real>& function) const {
  std::ostringstream text;
  text << std::hexfloat << function.name << '(' << worstArguments.x;
  if (function.takes == Takes::kXY || function.takes == Takes::kXYZ) text << ", " << worstArguments.y;
  if (function.takes == Takes::kXYZ) text << ", " << worstArguments.z;
  if (function.takes == Takes::kXN) text << ", " << worstArguments.n;
  text << ") = " << worstResult;
  return text.str();
}

template <class Real>
std::vector<double> MathKernels<Real>::evaluate(const Function<Real>& function,
                                                const std::vector<Arguments<Real>>& arguments) {
  Owned<cl_kernel>& kernel = kernels_[function.name];
  if (!kernel) {
    const std::string source = std::string("typedef ") + kTypeName<Real> + R"( real;
      typedef struct { real x, y, z; int n; } Arguments;
      kernel void k(global const Arguments* in, global double* out, uint count) {
        size_t i = get_global_id(0);
        if (i >= count) return;
        real x = in[i].x, y = in[i].y, z = in[i].z, second;
        int n = in[i].n, secondInt;
        out[i] = )" + function.expression +
                               ";}";
    kernel = Session::kernel(session_.build(source));
  }
  // Whole vectors for any count, so that one compiled variant serves every launch.
  constexpr size_t kStep = 1024;
  std::vector<double> results(arguments.size());
  session_.run(kernel, {{(arguments.size() + kStep - 1) / kStep * kStep}}, arguments, results,
               static_cast<cl_uint>(arguments.size()));
  return results;
}

template <class Real>
void MathKernels<Real>::measure(const Function<Real>& function, const std::vector<Arguments<Real>>& arguments,
                                Accuracy<Real>& accuracy) {
  const std::vector<double> results = evaluate(function, arguments);
  for (size_t i = 0; i < results.size(); ++i) {
    const Arguments<Real>& a = arguments[i];
    const double result = results[i];
    boost::hash_combine(accuracy.digest, std::isnan(result) ? 1 : std::bit_cast<uint64_t>(result));
    const Wide<Real> exact = function.reference(a.x, a.y, a.z, a.n);
    if (function.ownDomain && !function.ownDomain(a, exact)) continue;
    ++accuracy.judged;
    if (!function.signsZero && result == exact) continue;
    const double error = ulpError<Real>(result, exact, function.leastScale);
    if (error <= accuracy.worstUlp) continue;
    accuracy.worstUlp = error;
    accuracy.worstArguments = a;
    accuracy.worstResult = result;
  }
}

template double ulpError<float>(double, double, float);
template double ulpError<double>(double, long double, double);
template struct Accuracy<float>;
template struct Accuracy<double>;
template class MathKernels<float>;
template class MathKernels<double>;

}  // namespace weft::test
