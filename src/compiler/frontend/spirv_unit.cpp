#include "compiler/frontend/spirv_unit.hpp"

#include <llvm/IR/Module.h>

#include "abi/api_versions.hpp"
#include "abi/spirv_module.hpp"
#include "compiler/spirv/read_spirv.hpp"

namespace weft::compiler {
namespace {

SpirvOptions optionsFor(const UnitOptions& options, const std::string& sourceFolder) {
  const auto has = [&](const char* option) { return llvm::is_contained(options.build.clangArguments, option); };
  SpirvOptions result{.needsUniformGroups = has("-cl-uniform-work-group-size"),
                      .describesVariables = options.keepsVariables || !sourceFolder.empty()};
  if (!sourceFolder.empty()) result.sourceFolder = sourceFolder;
  const bool isUnsafe = has("-cl-unsafe-math-optimizations") || has("-cl-fast-relaxed-math");
  const bool isFinite = has("-cl-finite-math-only") || has("-cl-fast-relaxed-math");
  llvm::FastMathFlags& flags = result.relaxations;
  flags.setAllowReassoc(isUnsafe);
  flags.setAllowReciprocal(isUnsafe);
  flags.setAllowContract(isUnsafe || has("-cl-mad-enable"));
  flags.setNoSignedZeros(isUnsafe || has("-cl-no-signed-zeros"));
  flags.setNoNaNs(isFinite);
  flags.setNoInfs(isFinite);
  return result;
}

std::vector<Header> withTexts(std::vector<Header> files, const std::vector<Header>& stored, ReadFile readFile) {
  for (auto [index, file] : llvm::enumerate(files)) {
    file.identity = index;
    if (!file.text.empty()) continue;
    if (const auto found = std::ranges::find(stored, file.path, &Header::path); found != stored.end())
      file.text = found->text;
    else if (readFile)
      file.text = readFile(file.path).text;
  }
  std::erase_if(files, [](const Header& file) { return file.text.empty(); });
  return files;
}

}  // namespace

ClangResult compileSpirvUnit(Unit& unit, const UnitOptions& options, const std::string& sourceFolder, Version device,
                             ReadFile readFile, llvm::LLVMContext& context) {
  if (device < kSpirv.since) return {.log = "error: SPIR-V needs OpenCL 3.0, which WEFT_OPENCL=1.2 turns off\n"};
  try {
    SpirvUnit read = readSpirv(unit.source, optionsFor(options, sourceFolder), context);
    unit.headers = withTexts(std::move(read.files), unit.headers, readFile);
    return {.module = std::move(read.module)};
  } catch (const InvalidSpirv& problem) {
    return {.log = std::string("error: ") + problem.what() + '\n'};
  }
}

}  // namespace weft::compiler
