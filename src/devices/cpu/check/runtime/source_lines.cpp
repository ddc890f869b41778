#include "devices/cpu/check/runtime/source_lines.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace weft::cpu {
namespace {

// Skips blanks, and then `word` if it comes next.
bool consume(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::string_view withoutDot(std::string_view path) { return path.starts_with("./") ? path.substr(2) : path; }

struct Position {
  std::string_view file;
  uint32_t line = 1;

  // Goes past a line, which may be `#line 7 "name"` or a preprocessor's `# 7 "name"`.
  void pass(std::string_view text) {
    ++line;
    if (!consume(text, "#")) return;
    consume(text, "line");
    consume(text, "");
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), line);
    text.remove_prefix(rest - text.begin());
    if (error == std::errc() && consume(text, "\"")) file = text.substr(0, text.find('"'));
  }
};

std::optional<std::string_view> findLine(std::string_view text, std::string_view file, const SourceFrame& frame) {
  for (Position position{file}; !text.empty();) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (position.line == frame.line && withoutDot(position.file) == withoutDot(frame.file)) return line;
    position.pass(line);
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  }
  return std::nullopt;
}

}  // namespace

std::string sourceLine(const ProgramContents& program, const SourceFrame& frame) {
  if (frame.unit >= program.units.size()) return {};
  const Unit& unit = program.units[frame.unit];
  std::optional<std::string_view> line = findLine(unit.source, kSourceName, frame);
  for (const Header& header : unit.headers)
    if (!line) line = findLine(header.text, header.path, frame);
  return std::string(line.value_or(""));
}

}  // namespace weft::cpu
