#pragma once

#include <functional>

#include "tools/diagnostics.hpp"
#include "tools/supervise/launch_facts.hpp"

namespace weft::supervise {

// A fault tells neither a vector's lane nor where a pointer came from. So this runs the box that crashed again, with
// its bounds checked, and describes the first bad access on the line of the crash, or else the first of all.
// It changes the launch's memory, and is only for a copy of the process.
// The box may never end, so `conclude` may be called from within it, and must end the process.
void findStrayAccess(const LaunchFacts& launch, const WorkerSlot& slot, const SourceFrame& crash,
                     const std::function<void(std::optional<Note>)>& conclude);

}  // namespace weft::supervise
