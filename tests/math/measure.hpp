// Runs math built-ins on the device and compares them with their references.
#pragma once

#include <map>

#include "functions.hpp"
#include "support/session.hpp"

namespace weft::test {

// A wrong NaN, infinity or sign of zero is infinitely far off.
template <class Real>
double ulpError(double result, Wide<Real> exact, Real leastScale = 0);

template <class Real>
struct Accuracy {
  double worstUlp = 0;
  Arguments<Real> worstArguments;
  double worstResult = 0;
  size_t judged = 0;
  size_t digest = 0;  // of every result's bits, with all NaNs alike

  // Such as "pow(0x1.8p+1, -0x1p-1) = 0x1.279a74p-1".
  std::string worstCall(const Function<Real>& function) const;
};

template <class Real>
class MathKernels {
 public:
  // A double holds any result exactly, an integer too.
  std::vector<double> evaluate(const Function<Real>& function, const std::vector<Arguments<Real>>& arguments);

  void measure(const Function<Real>& function, const std::vector<Arguments<Real>>& arguments, Accuracy<Real>& accuracy);

 private:
  Session session_;
  std::map<std::string, Owned<cl_kernel>> kernels_;
};

}  // namespace weft::test
