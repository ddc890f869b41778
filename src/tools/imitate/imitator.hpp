// What a GPU does not promise, and a program on Weft might else come to count on: memory that starts as zeros, and
// groups that run in order.
#pragma once

#include <memory>

#include "core/observer.hpp"

namespace weft::imitate {

// Null unless WEFT_IMITATE names a card.
std::unique_ptr<Observer> makeImitatorIfAsked();

}  // namespace weft::imitate
