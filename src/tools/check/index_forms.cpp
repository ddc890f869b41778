#include "tools/check/index_forms.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "abi/builtins.hpp"
#include "core/image.hpp"

namespace weft::check {
namespace {

using Form = std::optional<IndexForm>;

constexpr unsigned kAxisBits = 20;
constexpr int64_t kMaxImageSide = 1 << 16;

Form constant(int64_t value) { return IndexForm{value}; }
Form times(const IndexForm& form, int64_t factor) { return IndexForm().plus(form, factor); }

Form foldShared(IndexNode::Operation operation, int64_t a, int64_t b, unsigned bits) {
  if (operation == IndexNode::And) return constant(a & b);
  if (operation == IndexNode::Or) return constant(a | b);
  if (operation == IndexNode::Xor) return constant(a ^ b);
  if (a < 0 || b < 0) return std::nullopt;
  switch (operation) {
    case IndexNode::ShiftRight: return b < bits ? constant(a >> b) : std::nullopt;
    case IndexNode::Divide: return b != 0 ? constant(a / b) : std::nullopt;
    case IndexNode::Remainder: return b != 0 ? constant(a % b) : std::nullopt;
    case IndexNode::Least: return constant(std::min(a, b));
    default: return constant(std::max(a, b));
  }
}

bool asksAboutGroups(const IndexNode& node, unsigned dimension) {
  const auto query = static_cast<Builtin>(node.first);
  return node.operation == IndexNode::Query && node.value == dimension &&
         (query == Builtin::LocalId || query == Builtin::GroupId);
}

}  // namespace

IndexForms::IndexForms(const CheckTables& tables, const NDRange& range, const KernelArguments& arguments)
    : range_(range), arguments_(arguments), parts_(range.globalSize) {
  // An id is cut into group and local id only if need be, as that cut may rule out one by another divisor.
  for (unsigned d = 0; d < 3; ++d)
    if (!tables.intervals.empty() ||
        std::ranges::any_of(tables.indices, [&](const IndexNode& node) { return asksAboutGroups(node, d); }))
      groupAndLocalIds_[d] = parts_.cutIntoGroups(d, static_cast<int64_t>(range.localSize[d]));
  forms_.reserve(tables.indices.size());
  for (const IndexNode& node : tables.indices) {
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
    case Builtin::GlobalId: return global == 1 ? constant(offset) : IndexForm::ofVariable(d, offset);
    case Builtin::LocalId: return groupAndLocalIds_[d].remainder;
    case Builtin::GroupId: return groupAndLocalIds_[d].quotient;
    case Builtin::GlobalSize: return constant(global);
    case Builtin::LocalSize: return global % local == 0 ? constant(local) : std::nullopt;
    case Builtin::EnqueuedLocalSize: return constant(local);
    case Builtin::GroupCount: return constant((global + local - 1) / local);
    default: return constant(offset);
  }
}

Form IndexForms::evaluate(const IndexNode& node) {
  if (node.operation == IndexNode::Unknown) return std::nullopt;
  if (node.operation == IndexNode::Constant) return constant(node.value);
  if (node.operation == IndexNode::Query) return answer(node);
  if (node.operation == IndexNode::Argument) {
    int64_t value = 0;
    std::memcpy(&value, std::as_bytes(std::span(arguments_.block)).data() + node.value, node.bits / 8);
    return constant(value);
  }
  if (node.operation == IndexNode::ImageSize) {
    const auto& image = static_cast<const Image&>(*arguments_.memory[node.first]);
    return constant(static_cast<int64_t>(image.layout().size[node.value]));
  }
  const Form& a = forms_[node.first];
  const Form& b = forms_[node.second];
  if (!a || !b) return std::nullopt;
  switch (node.operation) {
    case IndexNode::Counter:
      if (!b->isConstant() || kIteration + node.value >= kVariables) return std::nullopt;
      return a->plus(IndexForm::ofVariable(kIteration + node.value), b->constant);
    case IndexNode::SignedCast: return a;
    case IndexNode::UnsignedCast: return a->isConstant() && a->constant < 0 ? std::nullopt : a;
    case IndexNode::Add: return a->plus(*b, 1);
    case IndexNode::Subtract: return a->plus(*b, -1);
    case IndexNode::Multiply:
      if (b->isConstant()) return times(*a, b->constant);
      return a->isConstant() ? times(*b, a->constant) : std::nullopt;
    case IndexNode::ShiftLeft:
      return b->isConstant() && b->constant >= 0 && b->constant < 32 ? times(*a, int64_t{1} << b->constant)
                                                                     : std::nullopt;
    default:
      if (!b->isConstant()) return std::nullopt;
      return a->isConstant() ? foldShared(node.operation, a->constant, b->constant, node.bits)
                             : withConstant(node.operation, *a, b->constant);
  }
}

Form IndexForms::withConstant(IndexNode::Operation operation, const IndexForm& form, int64_t constant) {
  if (operation == IndexNode::And) return bitsOf(form, constant);
  if (constant < 0 || constant >= kLargest || operation == IndexNode::Least || operation == IndexNode::Greatest)
    return std::nullopt;
  if (operation == IndexNode::Or || operation == IndexNode::Xor) {
    const Form both = bitsOf(form, constant);
    const Form sum = form.plus({constant}, 1);
    return both && sum ? sum->plus(*both, operation == IndexNode::Or ? -1 : -2) : std::nullopt;
  }
  const std::optional<IdParts::Division> division =
      parts_.divide(form, operation == IndexNode::ShiftRight ? int64_t{constant < 32} << constant % 32 : constant);
  if (!division) return std::nullopt;
  return operation == IndexNode::Remainder ? division->remainder : division->quotient;
}

// Each run of ones in the mask is the difference of two remainders.
Form IndexForms::bitsOf(const IndexForm& form, int64_t mask) {
  Form result = constant(0);
  const uint64_t ones = mask & INT32_MAX;
  for (uint64_t edges = ones ^ ones << 1; edges != 0 && result; edges &= edges - 1) {
    const int bit = std::countr_zero(edges);
    const std::optional<IdParts::Division> division = parts_.divide(form, int64_t{1} << bit);
    if (!division) return std::nullopt;
    result = result->plus(bit == 31 ? form : division->remainder, ones >> bit & 1 ? -1 : 1);
  }
  return result;
}

// A comparison in which one variable is left bounds that.
void IndexForms::narrow(Ranges& ranges, const IndexBound& bound) const {
  const Form& lesser = forms_[bound.lesser];
  const Form& greater = forms_[bound.greater];
  Form gap = lesser && greater ? greater->plus(*lesser, -1) : std::nullopt;
  if (gap) gap = parts_.expanded(*gap);
  if (!gap) return;
  // The kernel compares what is left of each side after wrapping round, which a loop is taken not to reach.
  if (lesser->magnitude(ranges, kIteration) >= kMaxOffset || greater->magnitude(ranges, kIteration) >= kMaxOffset ||
      (bound.isUnsigned && greater->extremes(ranges).first < 0))
    return;
  const auto sole = parts_.soleVariable(*gap);
  if (!sole) return;
  const auto [variable, factor] = *sole;
  ValueRange& range = ranges[variable];
  const int64_t room = gap->constant - (bound.mayBeEqual ? 0 : 1);  // room + factor * variable >= 0
  if (factor < 0)
    range.most = std::min(range.most, llvm::divideFloorSigned(room, -factor));
  else
    range.least = std::max(range.least, llvm::divideCeilSigned(-room, factor));
}

std::optional<Reach> IndexForms::reachOf(const CheckSite& site, uint64_t objectBytes) const {
  if (site.index.empty() || std::ranges::max(range_.globalSize) >= kLargest) return std::nullopt;
  Reach reach{.ranges = parts_.ranges(), .bytes = std::max<int64_t>(static_cast<int64_t>(site.bytes), 1)};
  for (const IndexBound& bound : site.bounds) narrow(reach.ranges, bound);
  parts_.passDown(reach.ranges);

  const bool hasAxes = site.index.size() > 1;
  for (size_t axis = 0; axis < site.index.size(); ++axis) {
    const Form& given = forms_[site.index[axis]];
    const Form form = given ? parts_.expanded(*given) : std::nullopt;
    if (!form) return std::nullopt;
    // An access that is made lies within its object, which bounds a loop that nothing else does.
    const double room =
        static_cast<double>(hasAxes ? kMaxImageSide : objectBytes) + form->magnitude(reach.ranges, kIteration);
    for (unsigned loop = kIteration; loop < kVariables; ++loop)
      if (form->factors[loop] != 0 && reach.ranges[loop].most == kLargest)
        reach.ranges[loop].most = static_cast<int64_t>(std::min(room, kMaxOffset)) / std::abs(form->factors[loop]) + 1;
    const double limit = hasAxes ? 1 << (kAxisBits - 1) : kMaxOffset;
    const auto isTooLarge = [&](int64_t factor) { return std::abs(static_cast<double>(factor)) >= limit; };
    if (form->magnitude(reach.ranges) >= limit || isTooLarge(form->constant) ||
        std::ranges::any_of(form->factors, isTooLarge))
      return std::nullopt;
    const int64_t stride = int64_t{1} << (axis * kAxisBits);
    reach.start.constant += form->constant * stride;
    for (unsigned index = 0; index < kVariables; ++index) reach.start.factors[index] += form->factors[index] * stride;
  }
  reach.weights = parts_.weightsOf(reach.start);
  return reach;
}

}  // namespace weft::check
