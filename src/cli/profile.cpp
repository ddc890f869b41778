#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "abi/device_limits.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/installation.hpp"
#include "cli/process.hpp"
#include "cli/table.hpp"
#include "cli/trace_summary.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

// The library's file is an array that is never closed, which only trace viewers accept. The copy is plain JSON.
TraceSummary copyTrace(const std::string& from, const std::string& to) {
  TraceSummary summary;
  writeFile(to, [&](std::FILE* file) {
    std::fputs("{\"traceEvents\":[", file);
    const char* separator = "\n";
    forEachLine(from, [&](std::string_view line) {
      if (const std::string_view event = summary.add(line); !event.empty())
        std::fputs(concat(std::exchange(separator, ",\n"), event).c_str(), file);
    });
    std::fputs("\n]}\n", file);
  });
  return summary;
}

std::string widthsOf(const KernelSummary& kernel) {
  std::string text;
  for (const int64_t width : kernel.widths) text += concat(text.empty() ? "" : ",", width);
  return text;
}

// The share of a kernel's samples that each line has.
class LineShares {
 public:
  explicit LineShares(const KernelSummary& kernel) {
    for (const auto& [key, count] : kernel.samples) {
      total_ += count;
      if (const auto line = kernel.lines.find(key); line != kernel.lines.end()) counts_[line->second] += count;
    }
  }

  // Fewer samples would be mostly noise.
  bool areKnown() const { return total_ >= 10; }
  uint64_t total() const { return total_; }
  double of(const ShownLine& line) const {
    const auto found = counts_.find(line);
    return found == counts_.end() ? 0 : static_cast<double>(found->second) / static_cast<double>(total_);
  }
  std::string percentOf(const ShownLine& line) const {
    return areKnown() ? concat(std::lround(100 * of(line)), '%') : "";
  }

  std::vector<ShownLine> ranked() const {
    std::vector<ShownLine> lines;
    lines.reserve(counts_.size());
    for (const auto& [line, count] : counts_) lines.push_back(line);
    std::ranges::sort(lines, {}, [&](const ShownLine& line) { return std::pair(-of(line), line); });
    return lines;
  }

 private:
  std::map<ShownLine, uint64_t> counts_;
  uint64_t total_ = 0;
};

std::string timeByLine(const KernelSummary& kernel, const LineShares& shares, const std::string& label) {
  constexpr double kLeastShare = 0.02;
  if (!shares.areKnown()) return {};
  Table table("rrll", "  ");
  for (const ShownLine& line : shares.ranked())
    if (shares.of(line) >= kLeastShare)
      table.add({shares.percentOf(line), milliseconds(shares.of(line) * kernel.runTime),
                 concat(line.file, ':', line.line), line.source});
  return concat('\n', printable(label), " by line, from ", shares.total(), " samples:\n", table.text());
}

std::string rankedRemarks(const KernelSummary& kernel, const LineShares& shares, const std::string& label) {
  if (kernel.remarks.empty()) return {};
  std::vector<Remark> remarks(kernel.remarks.begin(), kernel.remarks.end());
  if (shares.areKnown())
    std::ranges::sort(remarks, {}, [&](const Remark& remark) { return std::pair(-shares.of(remark.place), remark); });
  Table table(shares.areKnown() ? "rlll" : "lll", "  ");
  for (const Remark& remark : remarks) {
    Words row{concat(remark.place.file, ':', remark.place.line), remark.kind, remark.place.source};
    if (shares.areKnown()) row.insert(row.begin(), shares.percentOf(remark.place));
    table.add(std::move(row));
  }
  return concat('\n', printable(label), " needs an address for each work-item at:\n", table.text());
}

std::string costsByLine(const KernelSummary& kernel, const std::string& label) {
  std::map<ShownLine, std::map<std::string, double>> inOrder;
  for (const auto& [key, costs] : kernel.costs)
    if (const auto line = kernel.lines.find(key); line != kernel.lines.end()) inOrder[line->second] = costs;
  Table table("lrrrrrl", "  ");
  table.add({"Line", "Active", "Global", "Sectors", "Local", "Conflicts", ""});
  for (auto& [line, costs] : inOrder) {
    const auto requests = [&](const char* name) { return costs[name] == 0 ? "" : concat(std::llround(costs[name])); };
    const auto each = [&](const char* name, const char* per) -> std::string {
      if (costs[per] == 0) return "";
      const int64_t tenths = std::llround(10 * costs[name] / costs[per]);
      return concat(tenths / 10, '.', tenths % 10);
    };
    table.add({concat(line.file, ':', line.line),
               concat(std::lround(100 * costs["active_lanes"] / (kWarpSize * costs["warps"])), '%'),
               requests("global_requests"), each("sectors", "global_requests"), requests("local_requests"),
               each("bank_conflicts", "local_requests"), line.source});
  }
  return concat('\n', printable(label),
                " on the GPU: active lanes, and requests with the sectors or conflicts of each\n", table.text());
}

std::string notesOn(const KernelSummary& kernel, const std::string& label) {
  std::string text;
  for (const std::string& reason : kernel.narrowReasons)
    text += concat('\n', printable(label), " is not at full width: ", printable(reason), '\n');
  // A run that counts a GPU's costs spends its time counting, and its gathers say nothing of the GPU.
  if (!kernel.costs.empty()) return text + costsByLine(kernel, label);
  const LineShares shares(kernel);
  return concat(text, timeByLine(kernel, shares, label), rankedRemarks(kernel, shares, label));
}

std::string transfersOf(const TraceSummary& summary) {
  if (summary.transfers.empty()) return {};
  Table table("lrrr");
  table.add({"Transfer", "Commands", "Time", "Bytes"});
  for (const auto& [name, transfer] : summary.transfers)
    table.add({name, concat(transfer.count), milliseconds(transfer.time), concat(std::llround(transfer.bytes))});
  return '\n' + table.text();
}

std::string report(const TraceSummary& summary) {
  std::vector<const KernelSummary*> kernels;
  kernels.reserve(summary.kernels.size());
  for (const auto& [key, kernel] : summary.kernels) kernels.push_back(&kernel);
  std::ranges::sort(kernels, std::greater(), &KernelSummary::runTime);

  Table table("lrrrrr");
  table.add({"Kernel", "Launches", "Time", "Mean", "Build", "Width"});
  std::string notes;
  for (const KernelSummary* kernel : kernels) {
    const bool unique = std::ranges::count(kernels, kernel->name, &KernelSummary::name) == 1;
    const std::string label = unique ? kernel->name : concat(kernel->name, " (program ", kernel->program, ')');
    table.add({label, concat(kernel->launches), milliseconds(kernel->runTime),
               milliseconds(kernel->runTime / std::max<size_t>(kernel->launches, 1)), milliseconds(kernel->compileTime),
               widthsOf(*kernel)});
    notes += notesOn(*kernel, label);
  }
  return concat(kernels.empty() ? "No kernel was launched.\n" : table.text(), transfersOf(summary), notes,
                "\nClang took ", milliseconds(summary.buildTime), " more for ",
                counted(summary.builds, "program", "programs"),
                summary.cachedBuilds != 0 ? concat(" (", summary.cachedBuilds, " from the cache)") : "", ".\n");
}

Ending runAndReport(const Invocation& invocation) {
  const std::string path = invocation.value("output", "weft-trace.json");
  requireWritable(path);
  const TemporaryFile events;
  setenv("WEFT_PROFILE", events.path().c_str(), 1);
  prepareForApplication();
  const Ending ending = superviseProgram(invocation.operands());
  const std::string text = report(copyTrace(events.path(), path));
  std::fprintf(stderr, "%sThe trace is in %s.\n", text.c_str(), path.c_str());
  return ending;
}

}  // namespace

constexpr Command kProfile{
    .name = "profile",
    .operands = kApplication,
    .summary = "Time an application's kernels, and write a trace",
    .description =
        "Runs APP, then prints each kernel's launches, time, build time and vector width on standard error,\n"
        "with the time of its source lines and those that needed gathers or scatters. Perfetto opens the trace.\n",
    .options = {{"output", "FILE", "Write the trace to FILE instead of weft-trace.json", nullptr, 'o'}},
    .takesDeviceOptions = true,
    .examples = {{"weft profile -- ./app", "See where the time goes"},
                 {"weft profile --imitate nvidia -- ./app",
                  "Count each line's sectors, bank conflicts and active lanes"},
                 {"weft profile --width 1 -o scalar.json -- ./app", "See what it would be without vectors"}},
    .run = [](const Invocation& invocation) { return runAndReport(invocation).passOn(); }};

}  // namespace weft::cli
