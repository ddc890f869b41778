#include "tools/diagnostics.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "core/settings.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

// Of a longer line, only this much around the caret is quoted.
constexpr size_t kMaxQuotedBytes = 160;
constexpr size_t kLineNumberWidth = 5;

constexpr std::string_view kBold = "\033[1m";
constexpr std::string_view kRed = "\033[1;31m";
constexpr std::string_view kCyan = "\033[1;36m";
constexpr std::string_view kGreen = "\033[1;32m";

bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

std::atomic<bool> showsProgress = false;

std::string styled(std::string_view style, std::string_view text) {
  static const bool isColored = settings().check.allowsColor && isatty(STDERR_FILENO) != 0;
  return isColored ? concat(style, printable(text), "\033[0m") : printable(text);
}

std::string quote(const Place& place) {
  const std::string_view line = place.source;
  const size_t caret = std::min<size_t>(std::max(place.column, 1U) - 1, line.size());
  size_t begin = line.size() > kMaxQuotedBytes ? caret - std::min(caret, kMaxQuotedBytes / 2) : 0;
  size_t end = std::min(line.size(), begin + kMaxQuotedBytes);
  while (begin > 0 && continuesCharacter(line[begin])) --begin;
  while (end < line.size() && continuesCharacter(line[end])) ++end;

  std::string indent;
  for (const char byte : line.substr(begin, caret - begin))
    if (!continuesCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
  std::string number = concat(place.line);
  number.insert(0, kLineNumberWidth - std::min(kLineNumberWidth, number.size()), ' ');
  std::string quoted = concat(number, " | ", printable(line.substr(begin, end - begin)), '\n');
  if (place.column == 0) return quoted;
  return concat(quoted, std::string(number.size(), ' '), " | ", indent, styled(kGreen, "^"), '\n');
}

std::string diagnostic(const Place* place, std::string_view color, std::string_view level, std::string_view message) {
  return concat(styled(kBold, concat(place ? positionOf(*place) : "weft", ':')), ' ', styled(color, concat(level, ':')),
                ' ', message, '\n', place && !place->source.empty() ? quote(*place) : "");
}

std::string note(const Place* place, std::string_view message) {
  return diagnostic(place, kCyan, "note", printable(message));
}

}  // namespace

std::string positionOf(const Place& place) {
  return concat(place.file, ':', place.line, place.column != 0 ? concat(':', place.column) : "");
}

std::string renderError(std::span<const Place> places, std::string_view message) {
  std::string text = diagnostic(places.empty() ? nullptr : &places.front(), kRed, "error", styled(kBold, message));
  for (size_t depth = 1; depth < places.size(); ++depth)
    text += note(&places[depth], concat("in `", places[depth - 1].function, "`, called here"));
  if (!places.empty() && !places.front().hostFile.empty())
    text += note(nullptr,
                 concat(places.front().file, " comes from ", places.front().hostFile, ':', places.front().hostLine));
  return text;
}

std::string renderNotes(std::span<const Note> notes) {
  std::string text;
  for (const Note& each : notes) text += note(each.place ? &*each.place : nullptr, each.message);
  return text;
}

void printDiagnostics(std::string_view text) {
  clearProgress();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void clearProgress() noexcept {
  if (showsProgress.exchange(false)) std::fputs("\r\033[K", stderr);
}

void showProgress(std::string_view line) {
  printDiagnostics(printable(line));
  showsProgress = true;
}

}  // namespace weft
