#pragma once

#include "core/observer.hpp"

namespace weft::debug {

// Has kernels compiled for gdb, and tells gdb of them. Null unless WEFT_DEBUG is set.
std::unique_ptr<Observer> makeDebuggerIfAsked();

}  // namespace weft::debug
