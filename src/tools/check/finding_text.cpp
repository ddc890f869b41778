#include "tools/check/finding_text.hpp"

#include <algorithm>

#include "support/printable.hpp"
#include "support/text.hpp"

namespace weft::check {
namespace {

// Of a longer line, only this much around the caret is quoted.
constexpr size_t kMaxQuotedBytes = 160;
constexpr size_t kLineNumberWidth = 5;
constexpr size_t kCountWidth = 10;

constexpr std::string_view kBold = "\033[1m";
constexpr std::string_view kRed = "\033[1;31m";
constexpr std::string_view kCyan = "\033[1;36m";
constexpr std::string_view kGreen = "\033[1;32m";

bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

std::string alignedRight(uint64_t number, size_t width) {
  const std::string digits = concat(number);
  return std::string(width - std::min(width, digits.size()), ' ') + digits;
}

std::string position(const Place& place) { return concat(place.file, ':', place.line, ':', place.column); }

class Writer {
 public:
  explicit Writer(bool colored) : colored_(colored) {}

  void error(const Place* place, std::string_view message) { diagnostic(place, kRed, "error", styled(kBold, message)); }
  void note(const Place* place, std::string_view message) { diagnostic(place, kCyan, "note", printable(message)); }
  std::string take() { return std::move(text_); }

 private:
  std::string styled(std::string_view style, std::string_view text) const {
    return colored_ ? concat(style, printable(text), "\033[0m") : printable(text);
  }

  void diagnostic(const Place* place, std::string_view color, std::string_view level, std::string_view message) {
    text_ += concat(styled(kBold, concat(place ? position(*place) : "weft", ':')), ' ',
                    styled(color, concat(level, ':')), ' ', message, '\n');
    if (place && !place->source.empty()) quote(*place);
  }

  void quote(const Place& place) {
    const std::string_view line = place.source;
    const size_t caret = std::min<size_t>(std::max(place.column, 1U) - 1, line.size());
    size_t begin = line.size() > kMaxQuotedBytes ? caret - std::min(caret, kMaxQuotedBytes / 2) : 0;
    size_t end = std::min(line.size(), begin + kMaxQuotedBytes);
    while (begin > 0 && continuesCharacter(line[begin])) --begin;
    while (end < line.size() && continuesCharacter(line[end])) ++end;

    std::string indent;
    for (const char byte : line.substr(begin, caret - begin))
      if (!continuesCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
    const std::string number = alignedRight(place.line, kLineNumberWidth);
    text_ += concat(number, " | ", printable(line.substr(begin, end - begin)), '\n', std::string(number.size(), ' '),
                    " | ", indent, styled(kGreen, "^"), '\n');
  }

  bool colored_;
  std::string text_;
};

}  // namespace

std::string tupleText(const Size3& ids) { return concat('(', ids[0], ", ", ids[1], ", ", ids[2], ')'); }

std::string render(const Finding& finding, bool colored) {
  const std::vector<Place>& places = finding.places;
  Writer writer(colored);
  writer.error(places.empty() ? nullptr : &places.front(), concat(finding.message, " [", nameOf(finding.kind), ']'));
  for (size_t depth = 1; depth < places.size(); ++depth)
    writer.note(&places[depth], concat("in `", places[depth - 1].function, "`, called here"));
  for (const Note& note : finding.notes) writer.note(note.place ? &*note.place : nullptr, note.message);
  if (!places.empty())
    writer.note(nullptr, concat("in kernel `", finding.kernel, "`, work-item ", tupleText(finding.workItem)));
  return writer.take();
}

std::string summaryLine(const Finding& finding, uint64_t count) {
  const std::string where = !finding.places.empty()
                                ? concat(" at ", position(finding.places.front()), " in kernel `", finding.kernel, '`')
                                : concat(": ", finding.call.empty() ? finding.message : finding.call);
  return concat(alignedRight(count, kCountWidth), " x ", nameOf(finding.kind), printable(where), '\n');
}

}  // namespace weft::check
