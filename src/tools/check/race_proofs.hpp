// Finds the sites whose accesses cannot race in a launch, so that nothing need be recorded of them: those of memory
// that is only read or only updated atomically, and those whose places no two work-items share.
#pragma once

#include <span>

#include "tools/check/index_forms.hpp"

namespace weft::check {

// A site, and one object that it may touch.
struct SiteInMemory {
  uint32_t site;
  uint32_t object;
  uint64_t objectStart;  // within the memory that the objects share
  uint64_t objectBytes;
};

// Sets the flag of each site that may race with itself or another of these. For local memory, they are those between
// two barriers.
void markPossibleRaces(std::span<const SiteInMemory> sites, const CheckTables& tables, const IndexForms& forms,
                       bool isLocal, std::vector<bool>& mayRace);

}  // namespace weft::check
