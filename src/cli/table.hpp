// Text for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

// With control characters replaced, since names and source lines come from files and applications.
std::string printable(std::string_view text);
// Such as "0.042 ms" or "1520 ms": three figures at least.
std::string milliseconds(double value);
// Such as "1 launch" or "3 launches".
std::string counted(size_t count, std::string_view one, std::string_view many);

class Table {
 public:
  // `alignments` has an `l` or an `r` for each column.
  explicit Table(std::string_view alignments, std::string_view indent = "")
      : alignments_(alignments), indent_(indent), widths_(alignments.size()) {}

  void add(std::vector<std::string> row);
  std::string text() const;

 private:
  std::string_view alignments_;
  std::string_view indent_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace weft::cli
