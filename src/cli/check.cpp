#include "cli/check.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "cli/baseline.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/installation.hpp"
#include "cli/process.hpp"
#include "cli/sarif.hpp"
#include "cli/table.hpp"
#include "core/settings.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

constexpr const char* kPortableKinds = ",warp,progress,overflow";

struct Verdict {
  Ending ending;
  bool hasFindings;
};

void say(const std::string& text) { std::fprintf(stderr, "weft check: %s\n", printable(text).c_str()); }

// Says how much was checked, since a run that checks nothing also finds nothing.
void conclude(const std::string& coveragePath, bool hasFindings, const Ending& ending) {
  std::set<std::string> kernels;
  forEachLine(coveragePath, [&](std::string_view name) { kernels.emplace(name); });
  for (const std::string& pattern : settings().check.kernels)
    if (std::ranges::none_of(kernels,
                             [&](const std::string& name) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; }))
      say("warning: no checked kernel matches '" + pattern + "'");
  if (!ending.ranToItsEnd())
    return say(hasFindings ? "the application failed or was cut short, so there may be more to find"
                           : "the application failed or was cut short; nothing was found up to then");
  if (hasFindings) return;
  if (!settings().check.kinds.without(check::kHostKinds))
    say("no findings");
  else
    say(kernels.empty() ? "warning: no findings, but no kernel was checked"
                        : "no findings in " + counted(kernels.size(), "kernel", "kernels"));
}

// The library prints the findings itself. It also writes them to a file, so that those of every process count.
Verdict runChecked(const Invocation& invocation) {
  const char* inherited = std::getenv("WEFT_REPORT");
  const std::string reportPath = invocation.value("report", inherited ? inherited : "");
  const std::string sarifPath = invocation.value("sarif");
  const std::string baselinePath = invocation.value("write-suppressions");
  for (const std::string& path : {reportPath, sarifPath, baselinePath})
    if (!path.empty()) requireWritable(path);
  switchCheckerOn(invocation);
  const TemporaryFile report;
  setenv("WEFT_REPORT", report.path().c_str(), 1);
  const TemporaryFile coverage;
  setenv("WEFT_CHECK_COVERAGE", coverage.path().c_str(), 1);
  setenv("WEFT_PYTEST", baselinePath.empty() ? "1" : "0", 1);
  prepareForApplication();
  const Ending ending = superviseProgram(invocation.operands());

  const std::string findings = readFile(report.path());
  if (!reportPath.empty()) writeFile(reportPath, findings, invocation.has("report") ? "we" : "ae");
  if (!sarifPath.empty()) writeFile(sarifPath, sarifOf(findings, invocation.operands()));
  conclude(coverage.path(), !findings.empty(), ending);
  if (baselinePath.empty()) return {ending, !findings.empty()};
  const std::string& inUse = settings().check.suppressionsFile;
  say(concat("added ", counted(writeBaseline(baselinePath, inUse, findings), "rule", "rules"), " to ", baselinePath));
  return {ending, false};
}

int runCheck(const Invocation& invocation) {
  const Verdict verdict = runChecked(invocation);
  return verdict.ending.succeeded() && verdict.hasFindings ? EXIT_FAILURE : verdict.ending.passOn();
}

}  // namespace

void switchCheckerOn(const Invocation& invocation) {
  if (invocation.value("kinds") == "0") throw UsageError("--kinds 0 is not valid: name a kind, or use `weft run`");
  const char* kinds = std::getenv("WEFT_CHECK");
  // An inherited value may narrow the kinds, but must not leave the run unchecked.
  if (!kinds || *kinds == '\0' || *kinds == '0' || !goodValuesIfBad("WEFT_CHECK").empty()) setenv("WEFT_CHECK", "1", 1);
  for (const auto& [option, variable] :
       {std::pair{"kinds", "WEFT_CHECK"}, {"kernels", "WEFT_CHECK_KERNELS"}, {"suppress", "WEFT_SUPPRESS"}}) {
    const char* value = std::getenv(variable);
    if (!invocation.has(option) && value && *value != '\0' && value != std::string_view("1"))
      say(concat("note: ", variable, '=', value, " in the environment narrows this run"));
  }
  if (invocation.has("portable")) setenv("WEFT_CHECK", concat(std::getenv("WEFT_CHECK"), kPortableKinds).c_str(), 1);
  if (!invocation.has("suppress")) return;
  readFile(invocation.value("suppress"));  // or a wrong path would show only as findings
  setenv("WEFT_SUPPRESS", absolutePath(invocation.value("suppress")).c_str(), 1);
}

constexpr Command kCheck{
    .name = "check",
    .operands = kApplication,
    .summary = "Find bugs in an application's kernels and OpenCL calls",
    .description =
        "Runs APP with the checker, which prints each finding on standard error. APP needs no rebuilding.\n"
        "The exit status is 1 if APP succeeds and there are findings.\n"
        "share/doc/weft/checker.md describes the kinds of finding.\n",
    .options = {kKindsOption,
                kPortableOption,
                kKernelsOption,
                kSuppressOption,
                {"write-suppressions", "FILE", "Add a rule for each finding to FILE, as a baseline for --suppress"},
                kTimeoutOption,
                {"sarif", "FILE", "Write the findings to FILE as SARIF 2.1.0"},
                {"report", "FILE", "Write the findings to FILE as JSON lines"}},
    .takesDeviceOptions = true,
    .examples = {{"weft check -- ./app", "Look for every fault by the specification"},
                 {"weft check --kinds 1,nan,unwritten,leak -- ./app", "Look for the other kinds too"},
                 {"weft check --portable --gpu -- ./app", "Look for what a GPU would get wrong too"},
                 {"weft check -- pytest", "Fail each test that has a finding"},
                 {"weft check --kinds out-of-bounds,image-bounds -- ./app",
                  "Check only bounds, at close to full speed"},
                 {"weft check --suppress known.txt --sarif weft.sarif -- ctest", "Check a whole test suite in CI"}},
    .run = runCheck};

}  // namespace weft::cli
