#pragma once

#include "core/observer.hpp"

namespace weft::trace {

// Appends builds, compiles and launches to a file in Chrome's trace event format as each one ends, so that a crash
// loses none and several processes can share the file. Null unless WEFT_PROFILE is set.
std::unique_ptr<Observer> makeTracerIfAsked();

}  // namespace weft::trace
