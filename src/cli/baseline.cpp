#include "cli/baseline.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/files.hpp"
#include "cli/json.hpp"
#include "cli/table.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

constexpr std::string_view kHeading = "weft-suppressions 1";

// A rule without a line would also hide the kernel's next bug of that kind.
std::string ruleFor(const Json& finding) {
  std::string name = finding.value("call", textAt(finding, "kernel"));
  std::ranges::replace(name, ' ', '?');
  const int64_t line = finding.value("line", int64_t{0});
  return concat(finding.value("subkind", textAt(finding, "kind")), ' ', name.empty() ? "*" : name,
                line != 0 ? concat(' ', line) : "");
}

}  // namespace

size_t writeBaseline(const std::string& path, const std::string& inUse, std::string_view report) {
  const bool isNew = !std::filesystem::is_regular_file(path) || std::filesystem::is_empty(path);
  const std::string earlier = !isNew ? readFile(path) : !inUse.empty() ? readFile(inUse) : concat(kHeading, '\n');
  if (earlier.find(kHeading) == std::string::npos)
    throw std::runtime_error(path + " is not a file of suppressions, so it is left as it is");
  std::string added = earlier.ends_with('\n') ? "" : "\n";
  std::set<std::string> rules;
  for (const Json& finding : parseLines(report))
    if (const std::string rule = ruleFor(finding);
        earlier.find(concat('\n', rule, "  #")) == std::string::npos && rules.insert(rule).second)
      added += concat(rule, "  # ", printable(textAt(finding, "message")), '\n');
  writeFile(path, isNew ? earlier + added : added, "ae");
  return rules.size();
}

}  // namespace weft::cli
