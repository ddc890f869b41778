#include "tools/check/index_forms.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "abi/builtins.hpp"
#include "core/image.hpp"

namespace weft::check {
namespace {

using Form = std::optional<IndexForm>;

// No number in a form is larger, and no variable, so that a form's value fits 64 bits with room to spare.
constexpr int64_t kLargest = int64_t{1} << 32;
constexpr int64_t kUnbounded = kLargest;
// Two offsets within this distance of zero are equal if their low 32 bits are.
constexpr double kMaxOffset = 0x1p31;
constexpr unsigned kAxisBits = 20;
constexpr int64_t kMaxImageSide = 1 << 16;

Form constant(int64_t value) { return IndexForm{value}; }

Form variable(unsigned number, int64_t start = 0) {
  IndexForm form{start};
  form.factors[number] = 1;
  return form;
}

// a + factor * b
Form sum(IndexForm a, const IndexForm& b, int64_t factor) {
  bool fits = true;
  const auto add = [&](int64_t& total, int64_t term) {
    fits &= !__builtin_mul_overflow(term, factor, &term) && !__builtin_add_overflow(total, term, &total) &&
            total < kLargest && total > -kLargest;
  };
  add(a.constant, b.constant);
  for (unsigned index = 0; index < kVariables; ++index) add(a.factors[index], b.factors[index]);
  return fits ? Form(a) : std::nullopt;
}

Form foldShared(IndexNode::Operation operation, int64_t a, int64_t b, unsigned bits) {
  if (operation == IndexNode::And) return constant(a & b);
  if (a < 0 || b < 0) return std::nullopt;
  switch (operation) {
    case IndexNode::ShiftRight: return b < bits ? constant(a >> b) : std::nullopt;
    case IndexNode::Divide: return b != 0 ? constant(a / b) : std::nullopt;
    case IndexNode::Least: return constant(std::min(a, b));
    default: return constant(std::max(a, b));
  }
}

// The least and the greatest value.
std::pair<double, double> extremes(const IndexForm& form, const std::array<ValueRange, kVariables>& ranges,
                                   unsigned variables = kVariables) {
  auto least = static_cast<double>(form.constant);
  double most = least;
  for (unsigned index = 0; index < variables; ++index) {
    const auto factor = static_cast<double>(form.factors[index]);
    least += factor * static_cast<double>(factor < 0 ? ranges[index].most : ranges[index].least);
    most += factor * static_cast<double>(factor < 0 ? ranges[index].least : ranges[index].most);
  }
  return {least, most};
}

double magnitude(const std::pair<double, double>& extremes) { return std::max(-extremes.first, extremes.second); }

}  // namespace

IndexForms::IndexForms(std::span<const IndexNode> nodes, const NDRange& range, const KernelArguments& arguments)
    : range_(range), arguments_(arguments) {
  forms_.reserve(nodes.size());
  for (const IndexNode& node : nodes) {
    Form form = evaluate(node);
    if (form && form->isConstant())
      form->constant = llvm::SignExtend64(form->constant, node.bits);
    else if (node.bits < 32)
      form.reset();
    forms_.push_back(form);
  }
}

Form IndexForms::answer(const IndexNode& query) const {
  const unsigned d = query.value;
  const auto global = static_cast<int64_t>(range_.globalSize[d]);
  const auto local = static_cast<int64_t>(range_.localSize[d]);
  const auto offset = static_cast<int64_t>(range_.globalOffset[d]);
  if (range_.globalSize[d] >= kLargest || range_.globalOffset[d] >= kLargest) return std::nullopt;
  switch (static_cast<Builtin>(query.first)) {
    case Builtin::GlobalId: return global == 1 ? constant(offset) : variable(kGlobalId + d, offset);
    case Builtin::LocalId: return local == 1 ? constant(0) : variable((local >= global ? kGlobalId : kLocalId) + d);
    case Builtin::GroupId: return local >= global ? constant(0) : variable((local == 1 ? kGlobalId : kGroupId) + d);
    case Builtin::GlobalSize: return constant(global);
    case Builtin::LocalSize: return global % local == 0 ? constant(local) : std::nullopt;
    case Builtin::EnqueuedLocalSize: return constant(local);
    case Builtin::GroupCount: return constant((global + local - 1) / local);
    default: return constant(offset);
  }
}

Form IndexForms::evaluate(const IndexNode& node) const {
  if (node.operation == IndexNode::Unknown) return std::nullopt;
  if (node.operation == IndexNode::Constant) return constant(node.value);
  if (node.operation == IndexNode::Query) return answer(node);
  if (node.operation == IndexNode::Argument) {
    int64_t value = 0;
    std::memcpy(&value, std::as_bytes(std::span(arguments_.block)).data() + node.value, node.bits / 8);
    return constant(value);
  }
  if (node.operation == IndexNode::ImageSize)
    return constant(
        static_cast<int64_t>(static_cast<const Image*>(arguments_.memory[node.first])->layout().size[node.value]));
  const Form& a = forms_[node.first];
  const Form& b = forms_[node.second];
  if (!a || !b) return std::nullopt;
  switch (node.operation) {
    case IndexNode::Counter:
      if (!b->isConstant() || kIteration + node.value >= kVariables) return std::nullopt;
      return sum(*a, *variable(kIteration + node.value), b->constant);
    case IndexNode::SignedCast: return a;
    case IndexNode::UnsignedCast: return a->isConstant() && a->constant < 0 ? std::nullopt : a;
    case IndexNode::Add: return sum(*a, *b, 1);
    case IndexNode::Subtract: return sum(*a, *b, -1);
    case IndexNode::Multiply:
      if (b->isConstant()) return sum({}, *a, b->constant);
      return a->isConstant() ? sum({}, *b, a->constant) : std::nullopt;
    case IndexNode::ShiftLeft:
      return b->isConstant() && b->constant >= 0 && b->constant < 32 ? sum({}, *a, int64_t{1} << b->constant)
                                                                     : std::nullopt;
    default:
      return a->isConstant() && b->isConstant() ? foldShared(node.operation, a->constant, b->constant, node.bits)
                                                : std::nullopt;
  }
}

IndexForm IndexForms::settled(IndexForm form, bool isLocal) const {
  for (unsigned d = 0; d < 3; ++d) {
    const auto size = static_cast<int64_t>(range_.localSize[d]);
    int64_t& global = form.factors[kGlobalId + d];
    int64_t& local = form.factors[kLocalId + d];
    int64_t& group = form.factors[kGroupId + d];
    local += global;
    group += std::exchange(global, 0) * size;
    if (isLocal || group != local * size) continue;
    global = std::exchange(local, 0);
    group = 0;
  }
  return form;
}

// A comparison in which one variable is left bounds that.
void IndexForms::narrow(std::array<ValueRange, kVariables>& ranges, const IndexBound& bound, bool isLocal) const {
  const Form& lesser = forms_[bound.lesser];
  const Form& greater = forms_[bound.greater];
  const Form gap = lesser && greater ? sum(*greater, *lesser, -1) : std::nullopt;
  if (!gap) return;
  // The kernel compares what is left of each side after wrapping round, which a loop is taken not to reach.
  if (magnitude(extremes(*lesser, ranges, kIteration)) >= kMaxOffset ||
      magnitude(extremes(*greater, ranges, kIteration)) >= kMaxOffset ||
      (bound.isUnsigned && extremes(*greater, ranges).first < 0))
    return;
  const IndexForm form = settled(*gap, isLocal);
  if (std::ranges::count(form.factors, 0) != kVariables - 1) return;
  const auto* factor = std::ranges::find_if(form.factors, [](int64_t each) { return each != 0; });
  ValueRange& range = ranges[factor - form.factors.begin()];
  const int64_t room = form.constant - (bound.mayBeEqual ? 0 : 1);  // room + factor * variable >= 0
  if (*factor < 0)
    range.most = std::min(range.most, llvm::divideFloorSigned(room, -*factor));
  else
    range.least = std::max(range.least, llvm::divideCeilSigned(-room, *factor));
}

std::optional<Reach> IndexForms::reachOf(const CheckSite& site, uint64_t objectBytes, bool isLocal) const {
  if (site.index.empty() || std::ranges::max(range_.globalSize) >= kLargest) return std::nullopt;
  Reach reach{.bytes = std::max<int64_t>(static_cast<int64_t>(site.bytes), 1)};
  reach.ranges.fill({0, kUnbounded});
  for (unsigned d = 0; d < 3; ++d) {
    const auto last = static_cast<int64_t>(range_.globalSize[d]) - 1;
    const auto size = static_cast<int64_t>(range_.localSize[d]);
    reach.ranges[kGlobalId + d].most = last;
    reach.ranges[kLocalId + d].most = std::min(size - 1, last);
    reach.ranges[kGroupId + d].most = last / size;
  }
  for (const IndexBound& bound : site.bounds) narrow(reach.ranges, bound, isLocal);

  const bool hasAxes = site.index.size() > 1;
  for (size_t axis = 0; axis < site.index.size(); ++axis) {
    const Form& given = forms_[site.index[axis]];
    const Form checked = given ? sum({}, *given, 1) : std::nullopt;
    if (!checked) return std::nullopt;
    const IndexForm form = settled(*checked, isLocal);
    // An access that is made lies within its object, which bounds a loop that nothing else does.
    const double room = static_cast<double>(hasAxes ? kMaxImageSide : objectBytes) +
                        magnitude(extremes(form, reach.ranges, kIteration));
    for (unsigned loop = kIteration; loop < kVariables; ++loop)
      if (form.factors[loop] != 0 && reach.ranges[loop].most == kUnbounded)
        reach.ranges[loop].most = static_cast<int64_t>(std::min(room, kMaxOffset)) / std::abs(form.factors[loop]) + 1;
    const double limit = hasAxes ? 1 << (kAxisBits - 1) : kMaxOffset;
    const auto isTooLarge = [&](int64_t factor) { return static_cast<double>(std::abs(factor)) >= limit; };
    if (magnitude(extremes(form, reach.ranges)) >= limit || isTooLarge(form.constant) ||
        std::ranges::any_of(form.factors, isTooLarge))
      return std::nullopt;
    const int64_t stride = int64_t{1} << (axis * kAxisBits);
    reach.start.constant += form.constant * stride;
    for (unsigned index = 0; index < kVariables; ++index) reach.start.factors[index] += form.factors[index] * stride;
  }
  for (unsigned d = 0; d < 3; ++d)
    if (const auto& factors = reach.start.factors;
        factors[kGlobalId + d] != 0 && (factors[kLocalId + d] | factors[kGroupId + d]) != 0)
      return std::nullopt;
  return reach;
}

}  // namespace weft::check
