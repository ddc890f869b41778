// Places in a program's source, as compiled code refers to them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

// In a list of these, the first stands for none.
struct SourceFrame {
  uint32_t unit = 0;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string function;
  uint32_t caller = 0;  // the frame of the call; 0 in the kernel itself
};

// Where a variant's machine code came from.
struct LineTable {
  // The code from here up to the next row.
  struct Row {
    uint32_t offset = 0;
    uint32_t frame = 0;
  };

  std::vector<SourceFrame> frames;
  std::vector<Row> rows;  // by offset
  uint64_t codeBytes = 0;
};

// What a variant counts for `weft coverage`.
struct CoverageTable {
  // How often a counter's block ran is how often this line did, unless another of the line's blocks ran more.
  struct Line {
    uint32_t frame = 0;
    uint32_t counter = 0;
  };
  // Each of its ways out has a counter, and these follow one another.
  struct Branch {
    uint32_t frame = 0;
    uint32_t ordinal = 0;  // among those at the same place, as in a macro
    uint32_t firstCounter = 0;
    uint32_t ways = 0;
  };

  std::vector<SourceFrame> frames;
  std::vector<Line> lines;
  std::vector<Branch> branches;
  uint32_t counters = 0;
};

// A GangFunction that takes the counter's number, and no operand.
inline constexpr const char* kCountSymbol = "weft.coverage.count";

}  // namespace weft
