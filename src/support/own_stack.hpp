#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace weft {

// Calls `body`, which may not throw, on this thread with `stack` as its stack. It costs a few system calls.
void callOnStack(std::span<std::byte> stack, const std::function<void()>& body);

}  // namespace weft
