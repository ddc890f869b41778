#pragma once

#include "tools/check/finding.hpp"
#include "tools/check/incidents.hpp"

namespace weft::check {

// Describes an incident with the source's names and lines.
Finding explain(const Incident& incident, const LaunchState& launch);

}  // namespace weft::check
