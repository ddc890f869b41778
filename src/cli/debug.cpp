#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "cli/check.hpp"
#include "cli/commands.hpp"
#include "cli/installation.hpp"
#include "cli/process.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

// gdb loads nothing but machine code, and follows `env` into a script's interpreter.
Words debuggable(Words line) {
  const std::string path = findProgram(line.front());
  std::string magic(4, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
  if (magic != "\177ELF") line.insert(line.begin(), "env");
  return line;
}

Words gdbCommands(const Invocation& invocation, bool checks) {
  Words commands{"python ExitStatus()"};
  if (invocation.has("item")) {
    const auto [x, y, z] = invocation.triple("item", 0, INT64_MAX);
    commands.push_back(concat("weft item ", x, ' ', y, ' ', z));
  }
  if (invocation.has("start")) commands.emplace_back("weft start");
  if (checks) commands.emplace_back("weft finding");
  for (const std::string& place : invocation.values("break")) commands.push_back("weft break " + place);
  if (invocation.has("start") || checks || invocation.has("break")) commands.emplace_back("run");
  for (const std::string& command : invocation.values("ex")) commands.push_back(command);
  return commands;
}

int debug(const Invocation& invocation) {
  const bool checks = std::ranges::any_of(Words{"check", "kinds", "portable", "kernels", "suppress"},
                                          [&](const std::string& option) { return invocation.has(option); });
  if (checks) switchCheckerOn(invocation);
  Words line{invocation.value("gdb", "gdb"), "--quiet", "--init-command=" + gdbScriptPath()};
  if (invocation.has("batch")) line.emplace_back("--batch");
  for (const std::string& command : gdbCommands(invocation, checks)) line.push_back("--eval-command=" + command);
  line.emplace_back("--args");
  for (const std::string& word : debuggable(invocation.operands())) line.push_back(word);
  selectWeft();
  becomeProgram(line);
}

}  // namespace

constexpr Command kDebug{
    .name = "debug",
    .operands = kApplication,
    .summary = "Step through an application's kernels in gdb",
    .description =
        "Starts gdb on APP, with kernels compiled for debugging. A program's source is input.cl, also when it\n"
        "is only a string. --start, --break and --check run APP at once. In gdb, `help weft` lists more commands.\n",
    .options = {{"start", nullptr, "Stop at the first line of the first kernel"},
                {"break", "PLACE", "Stop at a kernel, a function or a line of input.cl; may be repeated", nullptr, 'b'},
                {"item", "X[,Y[,Z]]", "Stop only in the work-item with this global id", nullptr, 'i'},
                {"check", nullptr, "Run the checker too, and stop at each finding; the next four imply it"},
                kKindsOption,
                kPortableOption,
                kKernelsOption,
                kSuppressOption,
                {"ex", "COMMAND", "Then run this gdb command; may be repeated"},
                {"batch", nullptr, "Leave gdb after the last command"},
                {"gdb", "PROGRAM", "Use this gdb"}},
    .takesDeviceOptions = true,
    .examples = {{"weft debug -b blur -- ./app", "Stop where the kernel blur starts"},
                 {"weft debug -b 12 --item 40,7 -- ./app", "Stop at line 12, in one work-item"},
                 {"weft debug --check --batch --ex 'bt full' -- ./app", "Print the variables at the first bug"}},
    .run = debug};

}  // namespace weft::cli
