// Counts the work-items that pass each line and branch, for `weft coverage`.
//
// Each variant's table goes to NAME.json in the folder of WEFT_COVERAGE, and its counters are the 64-bit words of
// NAME.counts, which every process with that table maps. So the counts survive a crash. A table has
//   "lines":    [file, line, counter], and
//   "branches": [file, line, column, ordinal, first counter, ways].
// A source that is none of the user's files is copied to the folder `sources` there.
#pragma once

#include <memory>

#include "core/observer.hpp"

namespace weft::coverage {

// Null unless WEFT_COVERAGE is set.
std::unique_ptr<Observer> makeCounterIfAsked();

}  // namespace weft::coverage
