#pragma once

#include <string>

#include "devices/cpu/check/check_tables.hpp"
#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

// The text of a frame's line, without its end; empty if the program does not have it.
std::string sourceLine(const ProgramContents& program, const SourceFrame& frame);

}  // namespace weft::cpu
