#include "tools/check/suppressions.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/error.hpp"
#include "core/log.hpp"

namespace weft::check {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool matches(const std::string& pattern, std::string_view text) {
  return fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

// A line ends with LF, CRLF or CR.
std::vector<std::string> linesOf(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string upToLineFeed; std::getline(file, upToLineFeed);) {
    std::istringstream part(upToLineFeed.ends_with('\r') ? upToLineFeed : upToLineFeed + '\r');
    for (std::string line; std::getline(part, line, '\r');) lines.push_back(line);
  }
  if (!file.eof()) fail(CL_INVALID_VALUE, "cannot be read");
  if (!lines.empty() && lines.front().starts_with(kByteOrderMark)) lines.front().erase(0, kByteOrderMark.size());
  return lines;
}

std::vector<std::string> wordsOf(const std::string& line) {
  std::istringstream words(line.substr(0, line.find('#')));
  return {std::istream_iterator<std::string>(words), {}};
}

// 0 unless the whole word is a number.
uint32_t numberIn(std::string_view word) {
  uint32_t number = 0;
  return std::from_chars(word.begin(), word.end(), number).ptr == word.end() ? number : 0;
}

}  // namespace

Suppressions::Suppressions(const std::string& path) {
  try {
    if (!path.empty()) rules_ = read(path);
  } catch (const Error& error) {
    logLine(concat("the file of WEFT_SUPPRESS ", error.what(), "; nothing is suppressed"));
  }
}

std::vector<Suppressions::Rule> Suppressions::read(const std::string& path) {
  const std::vector<std::string> lines = linesOf(path);
  if (lines.empty() || wordsOf(lines.front()) != std::vector<std::string>{"weft-suppressions", "1"})
    fail(CL_INVALID_VALUE, "must start with the line 'weft-suppressions 1', in UTF-8");

  std::vector<Rule> rules;
  for (size_t number = 2; number <= lines.size(); ++number) {
    const std::vector<std::string> words = wordsOf(lines[number - 1]);
    if (words.empty()) continue;
    const uint32_t sourceLine = words.size() == 3 ? numberIn(words[2]) : 0;
    if (words.size() != 2 && sourceLine == 0)
      fail(CL_INVALID_VALUE, "needs KIND NAME or KIND NAME LINE on line ", number);
    if (std::ranges::none_of(kKindNames, [&](std::string_view kind) { return matches(words[0], kind); }))
      fail(CL_INVALID_VALUE, "names no kind of finding on line ", number);
    rules.push_back({words[0], words[1], sourceLine});
  }
  return rules;
}

bool Suppressions::match(const Finding& finding) const {
  std::vector<std::string_view> names{finding.kernel, finding.call};
  std::vector<uint32_t> lines{0};
  const auto add = [&](const Place& place) {
    names.emplace_back(place.function);
    lines.insert(lines.end(), {place.line, place.programLine});
  };
  std::ranges::for_each(finding.places, add);
  if (finding.other) add(finding.other->place);

  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return (matches(rule.kind, nameOf(finding.kind)) || matches(rule.kind, nameOf(familyOf(finding.kind)))) &&
           std::ranges::count(lines, rule.line) != 0 &&
           std::ranges::any_of(names, [&](std::string_view name) { return matches(rule.name, name); });
  });
}

}  // namespace weft::check
