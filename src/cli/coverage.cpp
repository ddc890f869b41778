#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/installation.hpp"
#include "cli/json.hpp"
#include "cli/process.hpp"
#include "cli/table.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

struct FileCoverage {
  std::map<uint32_t, uint64_t> lines;
  std::map<std::array<uint32_t, 3>, std::vector<uint64_t>> branches;  // by line, column and ordinal
};

using Coverage = std::map<std::string, FileCoverage>;

struct Score {
  void add(uint64_t count) {
    ++all;
    hit += count != 0;
  }
  std::string text() const { return all == 0 ? "none" : concat(hit, " of ", all, " (", 100 * hit / all, "%)"); }

  size_t hit = 0;
  size_t all = 0;
};

// tools/coverage/counter.hpp has the format. A table that no launch has used has no counters.
void addTable(Coverage& coverage, fs::path path) {
  const Json table = parseObject(readFile(path));
  const std::string words = fs::exists(path.replace_extension(".counts")) ? readFile(path) : "";
  const auto counter = [&](size_t index) {
    uint64_t count = 0;
    if ((index + 1) * sizeof count <= words.size()) std::memcpy(&count, &words[index * sizeof count], sizeof count);
    return count;
  };
  std::map<std::pair<std::string, uint32_t>, uint64_t> lines;
  for (const Json& line : arrayAt(table, "lines")) {
    uint64_t& most = lines[{line[0], line[1]}];
    most = std::max(most, counter(line[2]));
  }
  for (const auto& [place, count] : lines) coverage[place.first].lines[place.second] += count;
  for (const Json& branch : arrayAt(table, "branches")) {
    std::vector<uint64_t>& ways = coverage[branch[0]].branches[{branch[1], branch[2], branch[3]}];
    ways.resize(std::max<size_t>(ways.size(), branch[5]));
    for (size_t way = 0; way < branch[5]; ++way) ways[way] += counter(branch[4].get<size_t>() + way);
  }
}

std::string recordOf(const std::string& path, const FileCoverage& file, Score& lines, Score& ways) {
  std::string text = concat("TN:\nSF:", path, '\n');
  size_t block = 0;
  for (const auto& [place, counts] : file.branches) {
    const bool isReached = std::ranges::max(counts) != 0;
    for (size_t way = 0; way < counts.size(); ++way) {
      text += concat("BRDA:", place[0], ',', block, ',', way, ',', isReached ? concat(counts[way]) : "-", '\n');
      ways.add(counts[way]);
    }
    ++block;
  }
  text += concat("BRF:", ways.all, "\nBRH:", ways.hit, '\n');
  for (const auto& [line, count] : file.lines) {
    text += concat("DA:", line, ',', count, '\n');
    lines.add(count);
  }
  return concat(text, "LF:", lines.all, "\nLH:", lines.hit, "\nend_of_record\n");
}

// Such as "4-6, 9". Lines without code do not break a range.
std::string missedLines(const FileCoverage& file) {
  constexpr size_t kMaxRanges = 8;
  std::string text;
  const auto isMissed = [](const auto& line) { return line.second == 0; };
  size_t ranges = 0;
  for (auto first = file.lines.begin();
       (first = std::find_if(first, file.lines.end(), isMissed)) != file.lines.end();) {
    if (ranges++ == kMaxRanges) return text + ", ...";
    const auto end = std::find_if_not(first, file.lines.end(), isMissed);
    text += concat(text.empty() ? "" : ", ", first->first,
                   std::next(first) == end ? "" : concat('-', std::prev(end)->first));
    first = end;
  }
  return text;
}

// A source that is none of the user's files is kept beside the report.
std::string lastingPath(const std::string& path, const std::string& folder, const std::string& output) {
  const std::string copies = folder + "/sources";
  if (!path.starts_with(copies)) return path;
  const fs::path kept = absolutePath(concat(output, ".sources", path.substr(copies.size())));
  makeFolder(kept.parent_path());
  writeFile(kept, readFile(path));
  return kept;
}

Ending runAndReport(const Invocation& invocation) {
  const std::string output = invocation.value("output", "weft-coverage.info");
  requireWritable(output);
  const TemporaryFolder folder;
  setenv("WEFT_COVERAGE", folder.path().c_str(), 1);
  prepareForApplication();
  const Ending ending = superviseProgram(invocation.operands());

  Coverage coverage;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path()))
    if (entry.path().extension() == ".json") addTable(coverage, entry.path());
  std::string records;
  Table table("llll");
  table.add({"File", "Lines", "Branches", "Lines that did not run"});
  for (const auto& [found, file] : coverage) {
    const std::string path = lastingPath(found, folder.path(), output);
    Score lines;
    Score ways;
    records += recordOf(path, file, lines, ways);
    table.add({fs::proximate(path), lines.text(), ways.text(), missedLines(file)});
  }
  writeFile(output, records);
  std::fprintf(stderr, "%sThe counts are in %s.\n", coverage.empty() ? "No kernel was built.\n" : table.text().c_str(),
               output.c_str());
  return ending;
}

}  // namespace

constexpr Command kCoverage{
    .name = "coverage",
    .operands = kApplication,
    .summary = "Count which lines and branches of an application's kernels run",
    .description =
        "Runs APP, then prints how much of each kernel file ran on standard error, and writes the counts in lcov's\n"
        "format. They count work-items.\n",
    .options = {{"output", "FILE", "Write FILE instead of weft-coverage.info", nullptr, 'o'}},
    .takesDeviceOptions = true,
    .examples = {{"weft coverage -- ctest", "See which kernel code the tests leave out"},
                 {"weft coverage -- weft check -- ./app", "See how much a check has covered"}},
    .run = [](const Invocation& invocation) { return runAndReport(invocation).passOn(); }};

}  // namespace weft::cli
