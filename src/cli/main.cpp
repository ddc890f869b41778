#include <algorithm>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "cli/process.hpp"
#include "core/version.hpp"
#include "support/text.hpp"

namespace weft::cli {

std::span<const Command* const> allCommands() {
  static constexpr const Command* kCommands[] = {&kRun,    &kCheck, &kDebug,   &kProfile, &kCoverage, &kCapture,
                                                 &kReplay, &kDiff,  &kCompile, &kInfo,    &kCache,    &kDemo};
  return kCommands;
}

namespace {

constexpr int kFailure = 1;
constexpr int kMisuse = 2;

int print(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  return 0;
}

int complain(int status, const std::string& text) {
  std::fputs(text.c_str(), stderr);
  return status;
}

int run(const Command& command, const Words& words) {
  const auto line = [&](const std::exception& error) {
    return concat("weft ", command.name, ": ", error.what(), '\n');
  };
  try {
    const Invocation invocation(command, words);
    if (invocation.has("help")) return print(helpOf(command));
    invocation.exportSettings();
    return command.run(invocation);
  } catch (const UsageError& error) {
    return complain(kMisuse, line(error) + usageLine(command));
  } catch (const CannotRun& error) {
    return complain(error.exitStatus(), line(error));
  } catch (const std::exception& error) {
    return complain(kFailure, line(error));
  }
}

int dispatch(const Words& words) {
  if (words.empty()) return complain(kMisuse, overview());
  const std::string& name = words.front();
  if (name == "--help" || name == "-h") return print(overview());
  if (name == "--version") return print(concat("weft ", version(), '\n'));
  if (name == "--manual") return print(manualPage());
  for (const Command* command : allCommands())
    if (name == command->name) return run(*command, {words.begin() + 1, words.end()});
  return complain(kMisuse, concat("weft: '", name, "' is not a command; weft --help lists them\n"));
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  const int status = weft::cli::dispatch({argv + 1, argv + std::max(argc, 1)});
  if (status != 0 || (std::fflush(stdout) == 0 && !std::ferror(stdout))) return status;
  std::perror("weft: cannot write the output");
  return 1;
}
