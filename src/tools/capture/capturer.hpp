#pragma once

#include "core/observer.hpp"

namespace weft::capture {

// Saves the launch that WEFT_CAPTURE_KERNEL and WEFT_CAPTURE_LAUNCH choose just before it runs: its inputs are ready by
// then, and a crash still leaves the file. Null unless WEFT_CAPTURE is set.
std::unique_ptr<Observer> makeCapturerIfAsked();

}  // namespace weft::capture
