#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"

namespace weft::cli {

// A SARIF 2.1.0 log of the checker's JSON lines. Code scanning wants a file of the user's for each result, so one that
// has no better gets a file of the application, whose command line is given.
std::string sarifOf(std::string_view report, const Words& application);

}  // namespace weft::cli
