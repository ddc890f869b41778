// A unit's text by the names and numbers that diagnostics and line tables use, which #line directives may set.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "abi/program_contents.hpp"

namespace weft {

struct SourceLine {
  std::string_view file;
  uint32_t number = 1;
  std::string_view text;  // without its end
};

// Goes through the source and then the headers, until `visit` returns false. It leaves out the #line directives.
void forEachSourceLine(const Unit& unit, const std::function<bool(const SourceLine&)>& visit);

// Empty if the unit has no such line.
std::string sourceLine(const Unit& unit, std::string_view file, uint32_t number);

// The line for a report: trimmed, and cut short if it is long. Empty if the program's units differ on it, as they all
// have the same name.
std::string quoteLine(const ProgramContents& program, std::string_view file, uint32_t number);

}  // namespace weft
