#include <algorithm>
#include <cstdlib>
#include <utility>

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

std::string notesOn(const KernelSummary& kernel, const std::string& label) {
  std::string text;
  for (const std::string& reason : kernel.narrowReasons)
    text += concat('\n', printable(label), " is not at full width: ", printable(reason), '\n');
  if (kernel.remarks.empty()) return text;
  Table lines("lll", "  ");
  for (const Remark& remark : kernel.remarks)
    lines.add({concat(remark.file, ':', remark.line), remark.kind, remark.source});
  return concat(text, '\n', printable(label), " needs an address for each work-item at:\n", lines.text());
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
  return concat(kernels.empty() ? "No kernel was launched.\n" : table.text(), notes, "\nClang took ",
                milliseconds(summary.buildTime), " more for ", counted(summary.builds, "program", "programs"),
                summary.cachedBuilds != 0 ? concat(" (", summary.cachedBuilds, " from the cache)") : "", ".\n");
}

Ending runAndReport(const Invocation& invocation) {
  const std::string path = invocation.value("output", "weft-trace.json");
  requireWritable(path);
  const TemporaryFile events;
  setenv("WEFT_PROFILE", events.path().c_str(), 1);
  selectWeft();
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
        "with the source lines that needed gathers or scatters. Perfetto opens the trace.\n",
    .options = {{"output", "FILE", "Write the trace to FILE instead of weft-trace.json", nullptr, 'o'}},
    .takesDeviceOptions = true,
    .examples = {{"weft profile -- ./app", "See where the time goes"},
                 {"weft profile --width 1 -o scalar.json -- ./app", "See what it would be without vectors"}},
    .run = [](const Invocation& invocation) { return runAndReport(invocation).passOn(); }};

}  // namespace weft::cli
