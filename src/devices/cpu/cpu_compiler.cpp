#include "devices/cpu/cpu_compiler.hpp"

#include <algorithm>

#include "core/fork.hpp"
#include "core/log.hpp"
#include "devices/cpu/common/stopwatch.hpp"
#include "devices/cpu/cpu_program.hpp"
#include "devices/cpu/frontend/build_options.hpp"
#include "devices/cpu/frontend/clang_arguments.hpp"
#include "devices/cpu/frontend/consistency.hpp"
#include "devices/cpu/frontend/frontend.hpp"
#include "devices/cpu/frontend/program_binary.hpp"
#include "devices/cpu/jit/disk_cache.hpp"
#include "devices/cpu/tools/trace.hpp"

namespace weft::cpu {
namespace {

BuildResult toBuildResult(FrontendResult result) {
  if (!result.succeeded()) return {nullptr, std::move(result.log)};
  return {std::make_shared<CpuProgram>(std::move(result.contents)), std::move(result.log)};
}

// Takes the result from the cache if every file that it depends on is as it was.
BuildResult runFrontend(const CacheEntry& entry, cl_program_binary_type type, size_t bytes,
                        llvm::function_ref<FrontendResult()> compile) {
  const ForkRefusal refusal;
  const TraceClock::time_point start = TraceClock::now();
  Stopwatch stopwatch;
  std::optional<FrontendResult> result = entry.load<FrontendResult>();
  const bool cached = result && result->contents.type == type && isConsistent(result->contents) &&
                      std::ranges::all_of(result->diskLookups, &DiskLookup::stillHolds);
  if (!cached) {
    result = compile();
    if (result->succeeded() && !result->readsClock) entry.store(*result);
  }
  traceBuild(start, cached);
  logBuild("program of ", bytes, " bytes: ", cached ? "cache " : "front end ", stopwatch.lap());
  return toBuildResult(std::move(*result));
}

BuildResult compileSource(Unit unit, cl_program_binary_type type) {
  return runFrontend(CacheEntry("source", unit, type, settings().limits, buildsForChecker()), type, unit.source.size(),
                     [&] { return compileUnit(std::move(unit), type); });
}

class CpuCompiler final : public Compiler {
 public:
  std::string checkOptions(BuildStep step, std::string_view options) const override {
    return llvm::toString(parseBuildOptions(step, options).takeError());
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
    std::vector<const ProgramContents*> contents;
    for (const auto& input : inputs) contents.push_back(&static_cast<const CpuProgram&>(*input).contents());
    const bool library = llvm::cantFail(parseBuildOptions(BuildStep::Link, options)).createLibrary;
    return toBuildResult(
        linkPrograms(contents, library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE));
  }

  BuildResult load(std::string_view binary) const override {
    llvm::Expected<ProgramContents> contents = readProgramBinary(binary);
    if (!contents) return {nullptr, llvm::toString(contents.takeError())};
    if (!contents->compiled.bitcode.empty()) return toBuildResult({std::move(*contents)});
    return runFrontend(CacheEntry("binary", contents->units, contents->type, settings().limits, buildsForChecker()),
                       contents->type, binary.size(),
                       [&] { return recompileUnits(std::move(contents->units), contents->type); });
  }

  BuildResult buildLoaded(const std::shared_ptr<const ProgramCode>& loaded, std::string_view options) const override {
    BuildResult result =
        loaded->type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? BuildResult{loaded} : link({&loaded, 1}, "");
    if (result.code && !result.code->offersArgInfo() &&
        llvm::cantFail(parseBuildOptions(BuildStep::Build, options)).offersArgInfo) {
      ProgramContents contents = static_cast<const CpuProgram&>(*result.code).contents();
      contents.compiled.offersArgInfo = true;
      result.code = std::make_shared<CpuProgram>(std::move(contents));
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<Compiler> makeCpuCompiler() { return std::make_unique<CpuCompiler>(); }

}  // namespace weft::cpu
