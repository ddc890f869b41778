#pragma once

#include "core/observer.hpp"

namespace weft::check {

// Null unless WEFT_CHECK names some kind.
std::unique_ptr<Observer> makeCheckerIfAsked();

}  // namespace weft::check
