#include "core/api/version_gate.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/settings.hpp"

namespace weft::api {
namespace {

using addition_table::kRows;

// Most devices have every row, and need not search the table at each query.
bool deviceHasAll() {
  constexpr Version kNewest = std::ranges::max(kRows, {}, &Addition::since).since;
  return kNewest <= settings().version;
}

}  // namespace

std::string versionText(Version version) {
  const auto number = static_cast<unsigned>(version);
  return concat(number / 100, '.', number / 10 % 10);
}

bool deviceHas(const Addition& addition) { return addition.since <= settings().version; }

bool deviceHasCall(std::string_view name) {
  const Addition* row = std::ranges::find(kRows, name, &Addition::name);
  return row == std::end(kRows) || deviceHas(*row);
}

bool deviceOffers(std::string_view name) {
  return std::ranges::count(offersOf(settings().version), name, &Offer::name) != 0;
}

void requireVersionOf(const Addition& addition, cl_int error) {
  if (!deviceHas(addition))
    fail(error, addition.name, " needs OpenCL ", versionText(addition.since),
         ", which WEFT_OPENCL=", versionText(settings().version), " turns off");
}

void requireVersionOfQuery(cl_uint parameter) {
  if (deviceHasAll()) return;
  for (const Addition& row : kRows)
    if (row.kind == Addition::Query && row.number == parameter) requireVersionOf(row, CL_INVALID_VALUE);
}

void requireVersionOfFlags(Addition::Kind kind, cl_bitfield flags) {
  if (deviceHasAll()) return;
  for (const Addition& row : kRows)
    if (row.kind == kind && (row.number & flags)) requireVersionOf(row, CL_INVALID_VALUE);
}

}  // namespace weft::api
