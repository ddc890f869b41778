#pragma once

#include "core/check/finding.hpp"
#include "devices/cpu/check/runtime/incidents.hpp"

namespace weft::cpu {

// Puts an incident into the source's terms.
check::Finding explain(const Incident& incident, const LaunchState& launch);

}  // namespace weft::cpu
