// Places in the user's sources, as the tools report them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "abi/program_contents.hpp"
#include "abi/source_frame.hpp"

namespace weft {

struct Place {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;  // in bytes, from 1; 0 if it is not known
  std::string function;
  std::string source;        // the text of the line, if it is known
  uint32_t programLine = 0;  // where the program's source has that line, if `file` has it at another
  // For a source that is no file: the line of the host's code that holds it, or else the one that builds it.
  std::string hostFile;
  uint32_t hostLine = 0;
};

// A program's source is named by the user's file that has its text. Failing that, the first that a process asks
// about is input.cl, the second input-2.cl, and so on.
Place placeOf(const ProgramContents& program, const SourceFrame& frame);
// That of a frame, and then those of the calls that led to it.
std::vector<Place> placesOf(const ProgramContents& program, std::span<const SourceFrame> frames, uint32_t frame);

// Call this on the thread that builds it.
void noteWhereBuilt(const ProgramContents& program);

}  // namespace weft
