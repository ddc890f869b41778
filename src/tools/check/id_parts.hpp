// Sums of multiples of the ids and of the loops' iterations, and the parts into which a kernel cuts its ids: the group
// and the local id, or the quotient and the remainder by a width.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace weft::check {

// The variables, by number: the three global ids less their offsets, then their parts, then the loops' iterations.
inline constexpr unsigned kIteration = 25;
inline constexpr unsigned kVariables = 48;

// No number in a form is larger, and no variable, so that a form's value fits 64 bits with room to spare.
inline constexpr int64_t kLargest = int64_t{1} << 32;
// Two values within this distance of zero are equal if their low 32 bits are.
inline constexpr double kMaxOffset = 0x1p31;

struct ValueRange {
  int64_t least = 0;
  int64_t most = 0;
};

using Ranges = std::array<ValueRange, kVariables>;

// It agrees with the kernel's own arithmetic in the low 32 bits at least.
struct IndexForm {
  static IndexForm ofVariable(unsigned number, int64_t start = 0);

  bool isConstant() const { return factors == decltype(factors){}; }
  // this + factor * other. Nothing if a number gets too large.
  std::optional<IndexForm> plus(const IndexForm& other, int64_t factor) const;
  // The least and the greatest value, with only the first `variables`.
  std::pair<double, double> extremes(const Ranges& ranges, unsigned variables = kVariables) const;
  double magnitude(const Ranges& ranges, unsigned variables = kVariables) const;

  int64_t constant = 0;
  std::array<int64_t, kVariables> factors{};
};

class IdParts {
 public:
  enum class Holds : uint8_t { Item, Group, Both };

  // One that is cut is `low + radix * high`, and its high part is numbered right after its low one.
  struct Part {
    int64_t most;
    Holds holds;
    unsigned low = 0;  // 0 unless it is cut
    int64_t radix = 0;
  };

  struct Division {
    IndexForm quotient;
    IndexForm remainder;
  };

  // For each part: the factor by which a form has the whole of it, if there is one.
  using Weights = std::array<std::optional<int64_t>, kIteration>;

  explicit IdParts(const std::array<size_t, 3>& globalSize);

  const Part& operator[](unsigned number) const { return parts_[number]; }
  unsigned size() const { return parts_.size(); }
  // Of the variables, before any comparison narrows them.
  const Ranges& ranges() const { return ranges_; }

  // Before any other cut of that id. The quotient is then the group's id, and the remainder the local one.
  Division cutIntoGroups(unsigned dimension, int64_t localSize);
  // Cuts parts as it needs to. Nothing if the form may be negative or wrap round, or no cut fits the divisor.
  std::optional<Division> divide(const IndexForm& form, int64_t divisor);

  // The same form in terms of uncut parts only, as `weightsOf` and `soleVariable` need it.
  std::optional<IndexForm> expanded(IndexForm form) const;
  Weights weightsOf(const IndexForm& form) const;
  // The only variable that the form depends on, and its factor.
  std::optional<std::pair<unsigned, int64_t>> soleVariable(const IndexForm& form) const;
  // Narrows each part to what the range of its whole allows.
  void passDown(Ranges& ranges) const;

 private:
  void cut(unsigned number, int64_t radix, Holds low, Holds high);

  std::vector<Part> parts_;
  Ranges ranges_;
};

}  // namespace weft::check
