

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <iomanip>
#include <numeric>
#include <sstream>

#include "abi/device_limits.hpp"
#include "abi/source_lines.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/typical_launch.hpp"
#include "devices/cpu/cpu_compiler.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

std::string buildOptions(const Invocation& invocation, const std::string& path) {
  std::ostringstream options;
  options << "-I " << std::quoted(std::filesystem::path(path).remove_filename().append(".").string());
  for (const std::string& folder : invocation.values("include")) options << " -I " << std::quoted(folder);
  for (const std::string& macro : invocation.values("define")) options << " -D " << std::quoted(macro);
  for (const std::string& more : invocation.values("options")) options << ' ' << more;
  return options.str();
}

// Prints the build log, with the file under its own name.
std::shared_ptr<const ProgramCode> build(const std::string& path, const std::string& options) {
  const std::string source = readFile(path);
  const std::unique_ptr<Compiler> compiler = cpu::makeCpuCompiler();
  if (const std::string problem = compiler->checkOptions(BuildStep::Build, options); !problem.empty())
    throw std::runtime_error(problem);
  const BuildResult result = compiler->build(source, options);
  std::string log = '\n' + result.log;
  for (const char* lead : {"\n", "\nIn file included from "})
    boost::replace_all(log, concat(lead, kSourceName, ':'), concat(lead, path, ':'));
  std::fputs(log.c_str() + 1, stderr);
  return result.code;
}

std::vector<size_t> chosenKernels(const ProgramCode& program, const Invocation& invocation) {
  const std::span<const KernelInfo> kernels = program.kernels();
  std::vector<size_t> chosen;
  for (const std::string& name : invocation.values("kernel")) {
    chosen.push_back(std::ranges::find(kernels, name, &KernelInfo::name) - kernels.begin());
    if (chosen.back() == kernels.size()) throw std::runtime_error(concat("the program has no kernel '", name, '\''));
  }
  if (!chosen.empty()) return chosen;
  chosen.resize(kernels.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  return chosen;
}

void printRemarks(const ProgramContents& program, const std::string& kernel, const CompiledVariant& compiled,
                  const std::string& path) {
  const VariantTraits& traits = compiled.traits;
  std::puts(printable(concat(path, ": remark: kernel ", kernel, " has width ", traits.width,
                             traits.narrowReason.empty() ? "" : ": ", traits.narrowReason))
                .c_str());
  for (const std::string& choice : traits.choices)
    std::puts(printable(concat(path, ": remark: in kernel ", kernel, ", ", choice)).c_str());
  for (const ScatteredLine& place : compiled.scattered)
    std::puts(printable(concat(place.file == kSourceName ? path : place.file, ':', place.line, ": remark: kernel ",
                               kernel, place.isOccasional ? " may need a " : " needs a ",
                               place.stores ? "scatter" : "gather", ": ", quoteLine(program, place.file, place.line)))
                  .c_str());
}

int compile(const Invocation& invocation) {
  const std::string& path = invocation.operands().front();
  const WantedListings wanted{invocation.has("remarks"), invocation.has("ir"), invocation.has("asm")};
  const Size3 localSize =
      invocation.has("local-size") ? invocation.triple("local-size", 1, kMaxWorkGroupSize) : Size3{};
  const std::shared_ptr<const ProgramCode> code = build(path, buildOptions(invocation, path));
  if (!code) return EXIT_FAILURE;
  if (invocation.has("output")) writeFile(invocation.value("output"), code->binary());
  if (!wanted.remarks && !wanted.ir && !wanted.assembly) return EXIT_SUCCESS;

  const auto& program = static_cast<const cpu::CpuProgram&>(*code);
  for (const size_t kernel : chosenKernels(program, invocation)) {
    const std::string& name = program.kernels()[kernel].name;
    const CompiledVariant compiled = compileForTypicalLaunch(program, kernel, localSize, wanted);
    if (wanted.ir) std::puts(concat("; IR of ", name, ":\n", compiled.ir).c_str());
    if (wanted.assembly) std::puts(concat("# assembly of ", name, ":\n", compiled.assembly).c_str());
    if (wanted.remarks)
      printRemarks(program.contents(), name, compiled, path);
    else if (!compiled.traits.narrowReason.empty())
      std::fputs(
          printable(concat("kernel ", name, " has width 1: ", compiled.traits.narrowReason)).append("\n").c_str(),
          stderr);
  }
  return EXIT_SUCCESS;
}

}  // namespace

constexpr Command kCompile{
    .name = "compile",
    .operands = "FILE",
    .summary = "Build a program offline; show its IR, assembly or remarks",
    .description =
        "Builds FILE, which is OpenCL C or a SPIR-V module, as clBuildProgram would, and prints the diagnostics.\n"
        "Machine code depends on the launch: --ir, --asm and --remarks assume a large range, buffers that do not\n"
        "overlap, RGBA8 images, and samplers that take the nearest texel.\n",
    .options = {{"define", "NAME[=VALUE]", "Define a macro", nullptr, 'D'},
                {"include", "DIR", "Look for headers in DIR, after the folder of FILE", nullptr, 'I'},
                {"options", "TEXT", "Pass more build options"},
                {"output", "FILE", "Write the binary that clCreateProgramWithBinary takes", nullptr, 'o'},
                {"remarks", nullptr, "Print how each kernel is vectorized and why, and the lines that need gathers"},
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
