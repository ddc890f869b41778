// Works out, for one launch, each access's place as a sum of multiples of the ids and of the loops' iterations.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "abi/check_tables.hpp"
#include "core/kernel_code.hpp"

namespace weft::check {

// The variables, by number. Each of the first three kinds has one for each dimension.
inline constexpr unsigned kGlobalId = 0;  // less the offset
inline constexpr unsigned kLocalId = 3;
inline constexpr unsigned kGroupId = 6;
inline constexpr unsigned kIteration = 9;
inline constexpr unsigned kVariables = 32;

// It agrees with the kernel's own arithmetic in the low 32 bits at least.
struct IndexForm {
  int64_t constant = 0;
  std::array<int64_t, kVariables> factors{};

  bool isConstant() const { return factors == decltype(factors){}; }
};

struct ValueRange {
  int64_t least = 0;
  int64_t most = 0;
};

// All the places that a site may touch.
struct Reach {
  IndexForm start;  // in bytes, or in an imagined image that has room around each row and each slice
  std::array<ValueRange, kVariables> ranges;
  int64_t bytes = 1;
};

class IndexForms {
 public:
  // `range` has the local size that the device chose.
  IndexForms(std::span<const IndexNode> nodes, const NDRange& range, const KernelArguments& arguments);

  // Nothing if it cannot be followed, or might wrap round. In local memory, no global id is left in the form. Elsewhere
  // a dimension has either its global id or the other two.
  std::optional<Reach> reachOf(const CheckSite& site, uint64_t objectBytes, bool isLocal) const;

 private:
  std::optional<IndexForm> evaluate(const IndexNode& node) const;
  std::optional<IndexForm> answer(const IndexNode& query) const;
  IndexForm settled(IndexForm form, bool isLocal) const;
  void narrow(std::array<ValueRange, kVariables>& ranges, const IndexBound& bound, bool isLocal) const;

  NDRange range_;
  const KernelArguments& arguments_;
  std::vector<std::optional<IndexForm>> forms_;
};

}  // namespace weft::check
