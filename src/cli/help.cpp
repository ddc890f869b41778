#include "cli/help.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "cli/table.hpp"
#include "core/version.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

constexpr const char* kPurpose = "run, check, debug and profile OpenCL kernels on the CPU";
constexpr const char* kExitStatus =
    "A command that runs an application ends as the application did, by its exit status or its signal.\n"
    "Otherwise 1 means failure, 2 a wrong command line, and 126 or 127 that the application cannot be run.\n";

std::string spelling(const Option& option) {
  return concat(option.letter != 0 ? concat('-', option.letter, ", ") : "", "--", option.name, option.value ? " " : "",
                option.value ? option.value : "");
}

std::string synopsis(const Command& command) {
  return concat("weft ", command.name, " [OPTION...]", command.operands.empty() ? "" : " ", command.operands);
}

// The zero-width character keeps a line that starts with a dot or a quote from being a request.
std::string roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  if (text.ends_with('\n')) text.pop_back();
  boost::replace_all(text, "\n", "\n\\&");
  return "\\&" + text + "\n";
}

}  // namespace

std::string overview() {
  Table commands("ll", "  ");
  for (const Command* command : allCommands()) commands.add({command->name, command->summary});
  return concat("Usage: weft COMMAND [OPTION...]\n       weft --help | --version | --manual\n\nCommands:\n",
                commands.text(), "\n`weft COMMAND --help` gives its options and examples.\n", kExitStatus);
}

std::string usageLine(const Command& command) { return concat("Usage: ", synopsis(command), '\n'); }

std::string helpOf(const Command& command) {
  Table options("ll", "  ");
  for (const Option& option : command.allOptions()) options.add({spelling(option), option.help});
  std::string text =
      concat(usageLine(command), '\n', command.description, "\nOptions:\n", options.text(), "\nExamples:\n");
  for (const Example& example : command.examples) text += concat("  ", example.line, "\n      ", example.effect, '\n');
  return text;
}

std::string manualPage() {
  std::string page = concat(".TH WEFT 1 \"\" \"Weft ", version(), "\"\n.SH NAME\nweft \\- ", kPurpose,
                            "\n.SH SYNOPSIS\n.B weft\nCOMMAND [OPTION...]\n.SH COMMANDS\n");
  for (const Command* command : allCommands()) {
    page += concat(".SS ", roff(synopsis(*command)), roff(command->description));
    for (const Option& option : command->allOptions())
      page += concat(".TP\n.B ", roff(spelling(option)), roff(option.help));
    page += ".PP\nExamples:\n";
    for (const Example& example : command->examples) page += concat(".TP\n", roff(example.line), roff(example.effect));
  }
  page += ".SH ENVIRONMENT\nshare/doc/weft/settings.md lists the WEFT_ variables.\n";
  return concat(page, ".SH EXIT STATUS\n", roff(kExitStatus), ".SH SEE ALSO\n.BR clinfo (1),\n.BR gdb (1)\n");
}

}  // namespace weft::cli
