#pragma once

#include <string_view>

namespace weft::check {

// The address of one of the functions in check_abi.hpp, or null.
const void* findCheckSymbol(std::string_view name);

}  // namespace weft::check
