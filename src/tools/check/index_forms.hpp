// Works out, for one launch, each access's place as a sum of multiples of the ids and of the loops' iterations.
#pragma once

#include "abi/check_tables.hpp"
#include "core/kernel_code.hpp"
#include "tools/check/id_parts.hpp"

namespace weft::check {

// All the places that a site may touch.
struct Reach {
  IndexForm start;  // in bytes, or in an imagined image that has room around each row and each slice
  IdParts::Weights weights;
  Ranges ranges;
  int64_t bytes = 1;
};

class IndexForms {
 public:
  // `range` has the local size that the device chose.
  IndexForms(const CheckTables& tables, const NDRange& range, const KernelArguments& arguments);

  const IdParts& parts() const { return parts_; }
  // Nothing if it cannot be followed, or might wrap round.
  std::optional<Reach> reachOf(const CheckSite& site, uint64_t objectBytes) const;

 private:
  std::optional<IndexForm> evaluate(const IndexNode& node);
  std::optional<IndexForm> answer(const IndexNode& query) const;
  std::optional<IndexForm> withConstant(IndexNode::Operation operation, const IndexForm& form, int64_t constant);
  std::optional<IndexForm> bitsOf(const IndexForm& form, int64_t mask);
  void narrow(Ranges& ranges, const IndexBound& bound) const;

  NDRange range_;
  const KernelArguments& arguments_;
  IdParts parts_;
  std::array<IdParts::Division, 3> groupAndLocalIds_;
  std::vector<std::optional<IndexForm>> forms_;
};

}  // namespace weft::check
