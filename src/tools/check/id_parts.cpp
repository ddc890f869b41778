#include "tools/check/id_parts.hpp"

#include <algorithm>
#include <utility>

namespace weft::check {
namespace {

bool addProduct(int64_t& total, int64_t term, int64_t factor) {
  return !__builtin_mul_overflow(term, factor, &term) && !__builtin_add_overflow(total, term, &total) &&
         total < kLargest && total > -kLargest;
}

}  // namespace

IndexForm IndexForm::ofVariable(unsigned number, int64_t start) {
  IndexForm form{start};
  form.factors[number] = 1;
  return form;
}

std::optional<IndexForm> IndexForm::plus(const IndexForm& other, int64_t factor) const {
  IndexForm total = *this;
  bool fits = addProduct(total.constant, other.constant, factor);
  for (unsigned index = 0; index < kVariables; ++index)
    if (other.factors[index] != 0) fits &= addProduct(total.factors[index], other.factors[index], factor);
  return fits ? std::optional(total) : std::nullopt;
}

std::pair<double, double> IndexForm::extremes(const Ranges& ranges, unsigned variables) const {
  auto least = static_cast<double>(constant);
  double most = least;
  for (unsigned index = 0; index < variables; ++index) {
    if (factors[index] == 0) continue;
    const auto factor = static_cast<double>(factors[index]);
    least += factor * static_cast<double>(factor < 0 ? ranges[index].most : ranges[index].least);
    most += factor * static_cast<double>(factor < 0 ? ranges[index].least : ranges[index].most);
  }
  return {least, most};
}

double IndexForm::magnitude(const Ranges& ranges, unsigned variables) const {
  const auto [least, most] = extremes(ranges, variables);
  return std::max(-least, most);
}

IdParts::IdParts(const std::array<size_t, 3>& globalSize) {
  ranges_.fill({0, kLargest});
  for (const size_t size : globalSize) {
    const auto most = static_cast<int64_t>(std::min<size_t>(size - 1, kLargest));
    ranges_[parts_.size()].most = most;
    parts_.push_back({most, Holds::Item});
  }
}

void IdParts::cut(unsigned number, int64_t radix, Holds low, Holds high) {
  const int64_t most = parts_[number].most;
  parts_[number].low = parts_.size();
  parts_[number].radix = radix;
  for (const Part& part : {Part{radix - 1, low}, Part{most / radix, high}}) {
    ranges_[parts_.size()].most = part.most;
    parts_.push_back(part);
  }
}

IdParts::Division IdParts::cutIntoGroups(unsigned dimension, int64_t localSize) {
  if (parts_[dimension].most == 0) return {};
  if (localSize > parts_[dimension].most) return {{}, IndexForm::ofVariable(dimension)};
  parts_[dimension].holds = localSize == 1 ? Holds::Group : Holds::Both;
  if (localSize == 1) return {IndexForm::ofVariable(dimension), {}};
  cut(dimension, localSize, Holds::Item, Holds::Group);
  return {IndexForm::ofVariable(size() - 1), IndexForm::ofVariable(size() - 2)};
}

std::optional<IdParts::Division> IdParts::divide(const IndexForm& form, int64_t divisor) {
  std::optional<IndexForm> whole = expanded(form);
  // A loop is taken to end before its counter wraps round.
  if (!whole || divisor <= 0 || whole->extremes(ranges_).first < 0 ||
      whole->magnitude(ranges_, kIteration) >= kMaxOffset)
    return std::nullopt;
  for (unsigned number = 0, known = size(); number < known && size() + 2 <= kIteration; ++number)
    if (const int64_t factor = whole->factors[number];
        factor > 0 && factor < divisor && divisor % factor == 0 && parts_[number].most >= divisor / factor)
      cut(number, divisor / factor, parts_[number].holds, parts_[number].holds);
  whole = expanded(*whole);
  if (!whole) return std::nullopt;

  Division result{{whole->constant / divisor}, {whole->constant % divisor}};
  for (unsigned number = 0; number < kVariables; ++number)
    if (const int64_t factor = whole->factors[number]; factor % divisor == 0)
      result.quotient.factors[number] = factor / divisor;
    else
      result.remainder.factors[number] = factor;
  const auto [least, most] = result.remainder.extremes(ranges_);
  return least >= 0 && most < static_cast<double>(divisor) ? std::optional(result) : std::nullopt;
}

std::optional<IndexForm> IdParts::expanded(IndexForm form) const {
  for (unsigned number = 0; number < size(); ++number) {
    const Part& part = parts_[number];
    if (part.low == 0) continue;
    const int64_t factor = std::exchange(form.factors[number], 0);
    if (!addProduct(form.factors[part.low], factor, 1) || !addProduct(form.factors[part.low + 1], factor, part.radix))
      return std::nullopt;
  }
  return form;
}

IdParts::Weights IdParts::weightsOf(const IndexForm& form) const {
  Weights weights;
  for (unsigned number = size(); number-- > 0;) {
    const Part& part = parts_[number];
    if (part.low == 0)
      weights[number] = form.factors[number];
    else if (int64_t high = 0; weights[part.low] && !__builtin_mul_overflow(*weights[part.low], part.radix, &high) &&
                               weights[part.low + 1] == high)
      weights[number] = weights[part.low];
  }
  return weights;
}

std::optional<std::pair<unsigned, int64_t>> IdParts::soleVariable(const IndexForm& form) const {
  const Weights weights = weightsOf(form);
  IndexForm joined = form;
  for (unsigned number = size(); number-- > 0;) {
    if (parts_[number].low == 0 || !weights[number]) continue;
    joined.factors[number] = *weights[number];
    joined.factors[parts_[number].low] = joined.factors[parts_[number].low + 1] = 0;
  }
  if (std::ranges::count(joined.factors, 0) != kVariables - 1) return std::nullopt;
  const auto* factor = std::ranges::find_if(joined.factors, [](int64_t each) { return each != 0; });
  return std::pair<unsigned, int64_t>(factor - joined.factors.begin(), *factor);
}

void IdParts::passDown(Ranges& ranges) const {
  const auto narrow = [](ValueRange& range, int64_t least, int64_t most) {
    range = {std::max(range.least, least), std::min(range.most, most)};
  };
  for (unsigned number = 0; number < size(); ++number) {
    const Part& part = parts_[number];
    const auto [least, most] = ranges[number];
    if (part.low == 0 || least > most) continue;
    narrow(ranges[part.low + 1], least / part.radix, most / part.radix);
    if (least / part.radix == most / part.radix) narrow(ranges[part.low], least % part.radix, most % part.radix);
  }
}

}  // namespace weft::check
