#include "tools/check/race_proofs.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace weft::check {
namespace {

// Past these, sites are taken to meet.
constexpr size_t kMaxPairs = 1 << 14;
constexpr unsigned kMaxSteps = 64;

// Whether two accesses by different work-items can start a given distance apart. That distance is a sum of terms, each
// a factor times a number from a range, much as a number is made of digits; so few choices of the largest leave any
// hope.
class Distance {
 public:
  // Of the variable's value in one access less that in the other.
  void addId(int64_t factor, ValueRange one, ValueRange other) {
    if (factor != 0) return add(factor, difference(one, other), true);
    mayBeOthers_ |= !isOneValue(one, other);
  }

  void addFree(int64_t factor, ValueRange range) {
    if (factor != 0) add(factor, range, false);
  }

  bool canBe(int64_t wanted) {
    std::ranges::sort(terms_, std::greater(), &Term::factor);
    for (size_t index = terms_.size(); index-- > 1;)
      terms_[index - 1].rest = {terms_[index].rest.least + terms_[index].factor * terms_[index].range.least,
                                terms_[index].rest.most + terms_[index].factor * terms_[index].range.most};
    return search(0, wanted, mayBeOthers_);
  }

  static ValueRange difference(ValueRange one, ValueRange other) {
    return {one.least - other.most, one.most - other.least};
  }
  static bool isOneValue(ValueRange one, ValueRange other) {
    return std::min(one.least, other.least) == std::max(one.most, other.most);
  }

 private:
  struct Term {
    int64_t factor;  // positive
    ValueRange range;
    bool isId;
    ValueRange rest;  // of the sum of the terms after it
  };

  void add(int64_t factor, ValueRange range, bool isId) {
    if (factor < 0) range = {-range.most, -range.least};
    const auto same = std::ranges::find_if(
        terms_, [&](const Term& term) { return !isId && !term.isId && term.factor == std::abs(factor); });
    if (same == terms_.end())
      terms_.push_back({std::abs(factor), range, isId});
    else
      same->range = {same->range.least + range.least, same->range.most + range.most};
  }

  bool search(size_t index, int64_t wanted, bool areOthers) {
    if (index == terms_.size()) return areOthers && wanted == 0;
    const Term& term = terms_[index];
    const int64_t last = std::min(term.range.most, llvm::divideFloorSigned(wanted - term.rest.least, term.factor));
    for (int64_t count = std::max(term.range.least, llvm::divideCeilSigned(wanted - term.rest.most, term.factor));
         count <= last; ++count)
      if (++steps_ > kMaxSteps ||
          search(index + 1, wanted - count * term.factor, areOthers || (term.isId && count != 0)))
        return true;
    return false;
  }

  boost::container::small_vector<Term, 8> terms_;
  bool mayBeOthers_ = false;  // even if they agree in the ids that are terms
  unsigned steps_ = 0;
};

bool isNeverMade(const Reach& reach) {
  return std::ranges::any_of(reach.ranges, [](ValueRange range) { return range.least > range.most; });
}

bool mayMeet(const Reach& a, const Reach& b, bool isLocal) {
  if (isNeverMade(a) || isNeverMade(b)) return false;
  const auto& factors = a.start.factors;
  if (!std::equal(factors.begin(), factors.begin() + kIteration, b.start.factors.begin())) return true;
  Distance distance;
  const auto addId = [&](unsigned id) { distance.addId(factors[id], a.ranges[id], b.ranges[id]); };
  for (unsigned d = 0; d < 3; ++d) {
    const bool hasParts = (factors[kLocalId + d] | factors[kGroupId + d]) != 0;
    if (!isLocal && !hasParts &&
        (factors[kGlobalId + d] != 0 || Distance::isOneValue(a.ranges[kGlobalId + d], b.ranges[kGlobalId + d]))) {
      addId(kGlobalId + d);
      continue;
    }
    addId(kLocalId + d);
    if (!isLocal) addId(kGroupId + d);
  }
  for (unsigned loop = kIteration; loop < kVariables; ++loop) {
    distance.addFree(factors[loop], a.ranges[loop]);
    distance.addFree(-b.start.factors[loop], b.ranges[loop]);
  }
  distance.addFree(1, {1 - b.bytes, a.bytes - 1});
  return distance.canBe(b.start.constant - a.start.constant);
}

bool isAtomic(const CheckSite& site) { return site.kind == CheckSite::Atomic || site.seedsExchange; }

}  // namespace

void markPossibleRaces(std::span<const SiteInMemory> sites, const CheckTables& tables, const IndexForms& forms,
                       bool isLocal, std::vector<bool>& mayRace) {
  const auto writes = [&](const SiteInMemory& each) { return tables.sites[each.site].writes; };
  const size_t writers = std::ranges::count_if(sites, writes);
  if (writers == 0) return;
  if (writers * sites.size() > kMaxPairs) {
    for (const SiteInMemory& each : sites) mayRace[each.site] = true;
    return;
  }

  // An image's coordinates say nothing of the bytes of another object.
  const bool isOneObject = std::ranges::count(sites, sites.front().object, &SiteInMemory::object) == std::ssize(sites);
  std::vector<std::optional<Reach>> reaches;
  for (const SiteInMemory& each : sites) {
    const CheckSite& site = tables.sites[each.site];
    const bool isKnown = each.object != kUnknownObject && (isOneObject || site.kind != CheckSite::Image);
    std::optional<Reach>& reach =
        reaches.emplace_back(isKnown ? forms.reachOf(site, each.objectBytes, isLocal) : std::nullopt);
    if (reach) reach->start.constant += static_cast<int64_t>(each.objectStart);
  }
  for (size_t one = 0; one < sites.size(); ++one)
    for (size_t other = 0; other < sites.size() && writes(sites[one]); ++other) {
      const uint32_t a = sites[one].site;
      const uint32_t b = sites[other].site;
      if ((mayRace[a] && mayRace[b]) || (other < one && writes(sites[other]))) continue;
      // Where accesses are ordered, the scopes of atomic functions matter too.
      if (isAtomic(tables.sites[a]) && isAtomic(tables.sites[b]) && !tables.ordersAccesses) continue;
      if (!reaches[one] || !reaches[other] || mayMeet(*reaches[one], *reaches[other], isLocal))
        mayRace[a] = mayRace[b] = true;
    }
}

}  // namespace weft::check
