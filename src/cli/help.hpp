#pragma once

#include <string>

#include "cli/command.hpp"

namespace weft::cli {

std::string overview();
std::string usageLine(const Command& command);
std::string helpOf(const Command& command);
// weft(1), in roff.
std::string manualPage();

}  // namespace weft::cli
