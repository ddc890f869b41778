#include "tools/check/race_proofs.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace weft::check {
namespace {

// Past these limits the proof gives up, and the sites are watched for races.
constexpr size_t kMaxPairs = 1 << 14;
constexpr unsigned kMaxSteps = 64;

// Whether two accesses by different work-items can start a given distance apart. That distance is a sum of terms, each
// a factor times a number from a range, much as a number is made of digits; so few choices of the largest leave any
// hope.
class Distance {
 public:
  // Adds an id's term in one access, less its term in the other.
  void addId(int64_t factor, ValueRange one, int64_t otherFactor, ValueRange other) {
    if (factor != 0 && factor == otherFactor)
      return add(factor, {one.least - other.most, one.most - other.least}, true);
    addFree(factor, one);
    addFree(-otherFactor, other);
    mayBeOthers_ |= std::min(one.least, other.least) != std::max(one.most, other.most);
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

class Pair {
 public:
  Pair(const Reach& a, const Reach& b, const IdParts& parts, bool isLocal)
      : a_(a), b_(b), parts_(parts), isLocal_(isLocal) {}

  // A comparison may have bounded a whole id or a part of it, so both views are tried.
  bool mayMeet() const {
    return !isNeverMade(a_) && !isNeverMade(b_) && mayMeet(/*keepsWhole=*/true) &&
           (parts_.size() == 3 || mayMeet(/*keepsWhole=*/false));
  }

 private:
  bool mayMeet(bool keepsWhole) const {
    Distance distance;
    for (unsigned dimension = 0; dimension < 3; ++dimension) addPart(distance, dimension, keepsWhole);
    for (unsigned loop = kIteration; loop < kVariables; ++loop) {
      distance.addFree(a_.start.factors[loop], a_.ranges[loop]);
      distance.addFree(-b_.start.factors[loop], b_.ranges[loop]);
    }
    distance.addFree(1, {1 - b_.bytes, a_.bytes - 1});
    return distance.canBe(b_.start.constant - a_.start.constant);
  }

  void addPart(Distance& distance, unsigned number, bool keepsWhole) const {
    const IdParts::Part& part = parts_[number];
    const std::optional<int64_t> one = a_.weights[number];
    const std::optional<int64_t> other = b_.weights[number];
    if (!one || !other || (part.low != 0 && (!keepsWhole || (isLocal_ && part.holds == IdParts::Holds::Both)))) {
      addPart(distance, part.low, keepsWhole);
      addPart(distance, part.low + 1, keepsWhole);
    } else if (isLocal_ && part.holds == IdParts::Holds::Group) {
      distance.addFree(*one - *other, a_.ranges[number]);  // the two are of one group
    } else {
      distance.addId(*one, a_.ranges[number], *other, b_.ranges[number]);
    }
  }

  const Reach& a_;
  const Reach& b_;
  const IdParts& parts_;
  bool isLocal_;
};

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
    std::optional<Reach>& reach = reaches.emplace_back(isKnown ? forms.reachOf(site, each.objectBytes) : std::nullopt);
    if (reach) reach->start.constant += static_cast<int64_t>(each.objectStart);
  }
  for (size_t one = 0; one < sites.size(); ++one)
    for (size_t other = 0; other < sites.size() && writes(sites[one]); ++other) {
      const uint32_t a = sites[one].site;
      const uint32_t b = sites[other].site;
      if ((mayRace[a] && mayRace[b]) || (other < one && writes(sites[other]))) continue;
      // Where accesses are ordered, the scopes of atomic functions matter too.
      if (isAtomic(tables.sites[a]) && isAtomic(tables.sites[b]) && !tables.ordersAccesses) continue;
      if (!reaches[one] || !reaches[other] || Pair(*reaches[one], *reaches[other], forms.parts(), isLocal).mayMeet())
        mayRace[a] = mayRace[b] = true;
    }
}

}  // namespace weft::check
