// leak: the objects that the application still holds when it ends.
#pragma once

#include "core/object.hpp"

namespace weft::check {

// On the thread that makes the call.
void noteHeld(const IcdHeader& handle, const char* call);
void noteReleased(const Object& object);

void raiseLeaks();

}  // namespace weft::check
