#include "cli/table.hpp"

#include <algorithm>
#include <cstdio>

#include "support/printable.hpp"
#include "support/text.hpp"

namespace weft::cli {

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace(shown, '\t', ' ');
  return weft::printable(shown);
}

std::string milliseconds(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f ms", value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0, value);
  return text.data();
}

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return concat(count, ' ', count == 1 ? one : many);
}

void Table::add(std::vector<std::string> row) {
  for (size_t column = 0; column < row.size(); ++column) {
    row[column] = printable(row[column]);
    widths_[column] = std::max(widths_[column], row[column].size());
  }
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent_);
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths_[column] - row[column].size(), ' ');
      line += alignments_[column] == 'r' ? concat(padding, row[column], "  ") : concat(row[column], padding, "  ");
    }
    text += concat(line.substr(0, line.find_last_not_of(' ') + 1), '\n');
  }
  return text;
}

}  // namespace weft::cli
