#include <algorithm>
#include <cstdio>
#include <string_view>

#include "cli/commands.hpp"

namespace weft::cli {
namespace {

struct Command {
  const char* name;
  const char* parameters;
  const char* summary;
  int (*run)(Arguments);
};

constexpr Command kCommands[] = {
    {"demo", "[--output FILE.png]", "Draw every addressing and filter mode on one sheet (demo.png by default)",
     runDemo},
};

constexpr int kFailure = 1;
constexpr int kMisuse = 2;

bool asksForHelp(std::string_view argument) { return argument == "--help" || argument == "-h"; }

void printOverview(std::FILE* stream) {
  std::fputs("Usage: weft COMMAND [OPTION...]\n       weft --help | --version\n\nCommands:\n", stream);
  for (const Command& command : kCommands)
    std::fprintf(stream, "  %s %s\n      %s\n", command.name, command.parameters, command.summary);
}

int run(const Command& command, Arguments arguments) {
  if (arguments.size() > 1 && asksForHelp(arguments[1])) {
    std::printf("Usage: weft %s %s\n%s\n", command.name, command.parameters, command.summary);
    return 0;
  }
  try {
    return command.run(arguments);
  } catch (const UsageError& error) {
    std::fprintf(stderr, "weft %s: %s\nUsage: weft %s %s\n", command.name, error.what(), command.name,
                 command.parameters);
    return kMisuse;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft %s: %s\n", command.name, error.what());
    return kFailure;
  }
}

int dispatch(Arguments arguments) {
  if (arguments.empty()) {
    printOverview(stderr);
    return kMisuse;
  }
  const std::string_view name = arguments[0];
  if (asksForHelp(name)) {
    printOverview(stdout);
    return 0;
  }
  if (name == "--version") {
    std::puts("weft " WEFT_VERSION);
    return 0;
  }
  for (const Command& command : kCommands)
    if (name == command.name) return run(command, arguments);
  std::fprintf(stderr, "weft: '%s' is not a command; weft --help lists them\n", arguments[0]);
  return kMisuse;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) { return weft::cli::dispatch({argv + 1, argv + std::max(argc, 1)}); }
