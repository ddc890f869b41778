#include "cli/mock_launch.hpp"

#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/table.hpp"
#include "cli/trace_summary.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace weft::cli {
namespace {

constexpr std::string_view kSourceName = "input.cl";

std::string buildOptions(const Invocation& invocation, const std::string& path) {
  std::ostringstream options;
  options << "-I " << std::quoted(std::filesystem::path(path).remove_filename().append(".").string());
  for (const std::string& folder : invocation.values("include")) options << " -I " << std::quoted(folder);
  for (const std::string& macro : invocation.values("define")) options << " -D " << std::quoted(macro);
  for (const std::string& more : invocation.values("options")) options << ' ' << more;
  return options.str();
}

// Prints the build log, with the file under its own name.
bool build(const Session& session, const cl::Program& program, const std::string& options, const std::string& path) {
  const cl_int status = clBuildProgram(program(), 0, nullptr, options.c_str(), nullptr, nullptr);
  std::string log = '\n' + program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(session.device);
  for (const char* lead : {"\n", "\nIn file included from "})
    boost::replace_all(log, concat(lead, kSourceName, ':'), concat(lead, path, ':'));
  std::fputs(log.c_str() + 1, stderr);
  return status == CL_SUCCESS;
}

void printRemarks(const std::string& trace, const std::string& path) {
  TraceSummary summary;
  forEachLine(trace, [&](std::string_view line) { summary.add(line); });
  for (const auto& [key, kernel] : summary.kernels) {
    std::string text = concat(path, ": remark: kernel ", kernel.name, " has width ", *kernel.widths.begin());
    for (const std::string& reason : kernel.narrowReasons) text += ": " + reason;
    std::puts(printable(text).c_str());
    for (const Remark& remark : kernel.remarks)
      std::puts(printable(concat(remark.file == kSourceName ? path : remark.file, ':', remark.line, ": remark: kernel ",
                                 kernel.name, " needs a ", remark.kind, ": ", remark.source))
                    .c_str());
  }
}

// The library logs IR and assembly on standard error, and here they are the output.
class ErrorsAsOutput {
 public:
  ErrorsAsOutput() { dup2(STDOUT_FILENO, STDERR_FILENO); }
  ~ErrorsAsOutput() { dup2(saved_, STDERR_FILENO); }

 private:
  int saved_ = dup(STDERR_FILENO);
};

void compileKernels(const Session& session, cl::Program program, const Invocation& invocation) {
  std::vector<cl::Kernel> kernels;
  for (const std::string& name : invocation.values("kernel")) kernels.emplace_back(program, name.c_str());
  if (kernels.empty()) program.createKernels(&kernels);
  const Size3 localSize =
      invocation.has("local-size") ? invocation.triple("local-size", 1, kMaxWorkGroupSize) : Size3{};
  const ErrorsAsOutput redirection;
  for (const cl::Kernel& kernel : kernels) compileForTypicalLaunch(session, kernel, localSize);
}

int compile(const Invocation& invocation) {
  const std::string& path = invocation.operands().front();
  const std::string source = readFile(path);
  const std::string topics = concat(invocation.has("ir") ? "ir," : "", invocation.has("asm") ? "asm" : "");
  const bool makesCode = !topics.empty() || invocation.has("remarks");
  const TemporaryFile trace;
  setenv("WEFT_LOG", topics.c_str(), 1);
  setenv("WEFT_PROFILE", invocation.has("remarks") ? trace.path().c_str() : "", 1);
  for (const char* tool : {"WEFT_CHECK", "WEFT_DEBUG", "WEFT_CAPTURE"}) unsetenv(tool);

  bool built = false;
  withWeft([&](const Session& session) {
    const cl::Program program(session.context, source.empty() ? "\n" : source);
    built = build(session, program, buildOptions(invocation, path) + (makesCode ? " -cl-kernel-arg-info" : ""), path);
    if (built && invocation.has("output")) {
      const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().front();
      writeFile(invocation.value("output"), std::string(binary.begin(), binary.end()));
    }
    if (built && makesCode) compileKernels(session, program, invocation);
  });
  printRemarks(trace.path(), path);
  return built ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

constexpr Command kCompile{
    .name = "compile",
    .operands = "FILE.cl",
    .summary = "Build a program offline; show its IR, assembly or remarks",
    .description =
        "Builds FILE.cl as clBuildProgram would, and prints the diagnostics. Machine code depends on the launch:\n"
        "--ir, --asm and --remarks assume a large range, RGBA8 images, and samplers that take the nearest texel.\n",
    .options = {{"define", "NAME[=VALUE]", "Define a macro", nullptr, 'D'},
                {"include", "DIR", "Look for headers in DIR, after the folder of FILE.cl", nullptr, 'I'},
                {"options", "TEXT", "Pass more build options"},
                {"output", "FILE", "Write the binary that clCreateProgramWithBinary takes", nullptr, 'o'},
                {"remarks", nullptr, "Print each kernel's vector width, and the lines that need gathers"},
                {"ir", nullptr, "Print each kernel's final LLVM IR"},
                {"asm", nullptr, "Print each kernel's assembly"},
                {"kernel", "NAME", "Print only this kernel; may be repeated", nullptr, 'k'},
                {"local-size", "X[,Y[,Z]]", "Assume this work-group size"},
                {"width", "N", "Put at most N work-items in a vector", "WEFT_WIDTH"}},
    .examples = {{"weft compile -D RADIUS=3 blur.cl", "Check that it builds"},
                 {"weft compile --remarks --local-size 16,16 blur.cl", "See how it vectorizes"},
                 {"weft compile --options -cl-fast-relaxed-math -o blur.bin blur.cl", "Make a binary"}},
    .run = compile};

}  // namespace weft::cli
