#include "devices/cpu/cpu_compiler.hpp"

#include <algorithm>

#include "abi/build_options.hpp"
#include "abi/program_binary.hpp"
#include "core/log.hpp"
#include "core/observer.hpp"
#include "core/settings.hpp"
#include "devices/cpu/client/compile.hpp"
#include "devices/cpu/client/compiler_process.hpp"
#include "devices/cpu/client/requests.hpp"
#include "devices/cpu/cpu_program.hpp"
#include "support/stopwatch.hpp"

namespace weft::cpu {
namespace {

BuildResult run(const ProgramRequest& request) {
  const Clock::time_point start = Clock::now();
  Stopwatch stopwatch;
  auto [result, wasCached] = compileProgram(request);
  notify(&Observer::programBuilt, result.contents, start, wasCached);
  size_t bytes = 0;
  for (const ProgramContents& input : request.inputs)
    for (const Unit& unit : input.units) bytes += unit.source.size();
  logBuild("program of ", bytes, " bytes: ", wasCached ? "cache " : "front end ", stopwatch.lap());
  return {result.succeeded() ? std::make_shared<CpuProgram>(std::move(result.contents)) : nullptr,
          std::move(result.log)};
}

BuildResult compileSource(Unit unit, cl_program_binary_type type) {
  unit.options = llvm::cantFail(toStoredOptions(unit.options));
  ProgramRequest request = makeProgramRequest(type, {});
  request.inputs.emplace_back().units.push_back(std::move(unit));
  request.readsDisk = true;
  return run(request);
}

class CpuCompiler final : public Compiler {
 public:
  std::string checkOptions(BuildStep step, std::string_view options) const override {
    llvm::Expected<BuildOptions> parsed = parseBuildOptions(step, options);
    if (!parsed) return llvm::toString(parsed.takeError());
    if (parsed->nvidiaOption.empty() || settings().card) return {};
    return "'" + parsed->nvidiaOption + "' is an option of NVIDIA's, which needs WEFT_IMITATE=nvidia";
  }

  BuildResult build(std::string_view source, std::string_view options) const override {
    return compileSource({std::string(source), std::string(options)}, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  }

  BuildResult compile(std::string_view source, std::span<const EmbeddedHeader> headers,
                      std::string_view options) const override {
    Unit unit{std::string(source), std::string(options)};
    for (const EmbeddedHeader& header : headers)
      unit.headers.push_back(
          {std::string(header.name), std::string(header.text), static_cast<uint32_t>(unit.headers.size())});
    return compileSource(std::move(unit), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  }

  BuildResult link(std::span<const std::shared_ptr<const ProgramCode>> inputs,
                   std::string_view options) const override {
    std::vector<ProgramContents> contents;
    for (const auto& input : inputs) contents.push_back(static_cast<const CpuProgram&>(*input).contents());
    const bool library = llvm::cantFail(parseBuildOptions(BuildStep::Link, options)).createLibrary;
    return run(makeProgramRequest(library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                                  std::move(contents)));
  }

  BuildResult load(std::string_view binary) const override {
    llvm::Expected<ProgramContents> contents = readProgramBinary(binary, compilerId());
    if (!contents) return {nullptr, llvm::toString(contents.takeError())};
    const ProgramRequest request = makeProgramRequest(contents->type, {{.units = contents->units}});
    if (contents->compiled.shards.empty() || contents->compiled.keepsVariables != request.keepsVariables ||
        contents->compiled.device != request.device || contents->compiled.warps != request.warps)
      return run(request);
    return {std::make_shared<CpuProgram>(std::move(*contents))};
  }

  BuildResult buildLoaded(const std::shared_ptr<const ProgramCode>& loaded, std::string_view options) const override {
    BuildResult result =
        loaded->type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? BuildResult{loaded} : link({&loaded, 1}, "");
    const bool wantsArgInfo = llvm::cantFail(parseBuildOptions(BuildStep::Build, options)).offersArgInfo;
    // Each build starts the program's variables afresh.
    if (result.code && ((wantsArgInfo && !result.code->offersArgInfo()) || !result.code->variables().empty())) {
      ProgramContents contents = static_cast<const CpuProgram&>(*result.code).contents();
      contents.compiled.offersArgInfo |= wantsArgInfo;
      result.code = std::make_shared<CpuProgram>(std::move(contents));
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<Compiler> makeCpuCompiler() { return std::make_unique<CpuCompiler>(); }

}  // namespace weft::cpu
