// Seeded arguments that reach each path of a math function.
#pragma once

#include <cstdint>

#include "functions.hpp"

namespace weft::test {

// Every pair of the values at which functions change their behaviour: zeros, infinities, NaN, the type's limits.
template <class Real>
std::vector<Arguments<Real>> edgeArguments();

// The same seed gives the same arguments.
template <class Real>
std::vector<Arguments<Real>> randomArguments(size_t count, uint64_t seed);

}  // namespace weft::test
