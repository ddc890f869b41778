#pragma once

#include <string>
#include <string_view>

namespace weft {

// A user's text must not reach a terminal as commands. Each control character but the tab becomes '?'.
std::string printable(std::string_view text);

}  // namespace weft
