#include "tools/check/finding_text.hpp"

#include <algorithm>

#include "support/printable.hpp"
#include "support/text.hpp"

namespace weft::check {

std::string render(const Finding& finding) {
  std::vector<Note> notes = finding.notes;
  if (finding.workItem) notes.push_back({concat("in kernel `", finding.kernel, "`, work-item ", *finding.workItem)});
  return renderError(finding.places, concat(finding.message, " [", nameOf(familyOf(finding.kind)), ']')) +
         renderNotes(notes);
}

std::string summaryLine(const Finding& finding, uint64_t count) {
  constexpr size_t kCountWidth = 10;
  std::string line = concat(count);
  line.insert(0, kCountWidth - std::min(kCountWidth, line.size()), ' ');
  line += concat(" x ", nameOf(familyOf(finding.kind)));
  if (!finding.places.empty()) line += " at " + positionOf(finding.places.front());
  line += finding.workItem ? concat(" in kernel `", finding.kernel, '`')
                           : concat(": ", finding.call.empty() ? finding.message : finding.call);
  return printable(line) + '\n';
}

}  // namespace weft::check
