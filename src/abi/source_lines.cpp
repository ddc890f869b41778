#include "abi/source_lines.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <filesystem>

#include "abi/spirv_module.hpp"

namespace weft {
namespace {

// Skips blanks, and then `word` if it comes next.
bool consume(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::string_view withoutDot(std::string_view path) { return path.starts_with("./") ? path.substr(2) : path; }

// If the line is `#line 7 "name"` or a preprocessor's `# 7 "name"`, makes that the position.
bool followDirective(SourceLine& line) {
  std::string_view text = line.text;
  consume(text, "\xef\xbb\xbf");
  if (!consume(text, "#")) return false;
  consume(text, "line");
  consume(text, "");
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), line.number);
  if (error != std::errc()) return false;
  text.remove_prefix(rest - text.begin());
  if (consume(text, "\"")) line.file = text.substr(0, text.find('"'));
  return true;
}

bool visitLines(std::string_view text, std::string_view file, const std::function<bool(const SourceLine&)>& visit) {
  for (SourceLine line{file}; !text.empty();) {
    line.text = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.text.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    if (followDirective(line)) continue;
    if (!visit(line)) return false;
    ++line.number;
  }
  return true;
}

}  // namespace

void forEachSourceLine(const Unit& unit, const std::function<bool(const SourceLine&)>& visit) {
  if (!isSpirv(unit.source) && !visitLines(unit.source, kSourceName, visit)) return;
  for (const Header& header : unit.headers)
    if (!visitLines(header.text, header.path, visit)) return;
}

std::string sourceLine(const Unit& unit, std::string_view file, uint32_t number) {
  std::string text;
  // A header is stored without the `..` in its path, unless that led through a symbolic link.
  const std::string textual = std::filesystem::path(file).lexically_normal();
  forEachSourceLine(unit, [&](const SourceLine& line) {
    if (line.number != number) return true;
    const bool found = withoutDot(line.file) == withoutDot(file);
    if (found || line.file == textual) text = line.text;
    return !found;
  });
  return text;
}

std::string quoteLine(const ProgramContents& program, std::string_view file, uint32_t number) {
  constexpr size_t kMaxQuotedBytes = 200;
  std::string found;
  for (const Unit& unit : program.units) {
    const std::string line = sourceLine(unit, file, number);
    if (found.empty()) found = line;
    if (!line.empty() && line != found) return {};
  }
  return boost::trim_copy(found, std::locale::classic()).substr(0, kMaxQuotedBytes);
}

}  // namespace weft
