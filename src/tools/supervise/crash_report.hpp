#pragma once

#include <csignal>

#include "tools/supervise/launch_facts.hpp"
#include "tools/supervise/run_status.hpp"

namespace weft::supervise {

// From the handler of a signal that the launch has caused on this thread. It writes what the launch has printed, and
// then the report. The heap may be damaged, so a copy of the process does the work.
void reportCrash(const LaunchFacts& launch, const WorkerSlot& slot, const siginfo_t& signal, uintptr_t instruction,
                 RunStatus& status);

}  // namespace weft::supervise
