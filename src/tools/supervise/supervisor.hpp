// Under the `weft` command, or with WEFT_TIMEOUT: reports a kernel's crash, ends a launch that takes too long, and
// samples where launches spend their time.
#pragma once

#include <memory>
#include <vector>

#include "core/observer.hpp"

namespace weft::supervise {

// Null if there is nothing to do. It must be the first observer, so that its wrapper is the innermost.
std::unique_ptr<Observer> makeSupervisorIfAsked();

// While a trace is written: how often a launch's threads were found at each frame of its LineTable. The first also
// counts the runtime's code. Empty for any other command.
std::vector<uint32_t> samplesOf(const Command* command);

}  // namespace weft::supervise
