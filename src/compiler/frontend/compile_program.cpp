#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

#include "abi/program_limits.hpp"
#include "abi/spirv_module.hpp"
#include "compiler/compiler.hpp"
#include "compiler/frontend/dialects.hpp"
#include "compiler/frontend/program_variables.hpp"
#include "compiler/frontend/shards.hpp"
#include "compiler/frontend/spirv_unit.hpp"
#include "compiler/frontend/undefined_symbols.hpp"
#include "compiler/frontend/validate_program.hpp"
#include "compiler/warps.hpp"
#include "support/archive.hpp"

namespace weft::compiler {
namespace {

// C99 wants one more definition of an inline function in some other unit, which kernels seldom have.
void defineInlineFunctions(llvm::Module& module) {
  for (llvm::Function& function : module)
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::GlobalValue::InternalLinkage);
}

// What the attributes `used`, `constructor` and `annotate` leave behind means nothing to a kernel.
void dropLinkerLists(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();
}

void resolveAliases(llvm::Module& module) {
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

// Gathers units into one module. Each step returns false after logging why it failed.
class ProgramBuilder {
 public:
  ProgramBuilder(const ProgramRequest& request, ReadFile readFile, bool prefersLater = false)
      : request_(request), readFile_(request.readsDisk ? readFile : nullptr), prefersLater_(prefersLater) {
    context_.setDiscardValueNames(true);
    context_.setDiagnosticHandlerCallBack(logDiagnostic, &result_.log);
    contents_.compiled.keepsVariables = request.keepsVariables;
    contents_.compiled.device = request.device;
  }

  ProgramResult run() {
    if (!llvm::all_of(request_.inputs, [&](const ProgramContents& input) { return addInput(input); }))
      return std::move(result_);
    if (!prefersLater_ && mixesDialects(*module_)) return ProgramBuilder(request_, readFile_, true).run();
    finish();
    return std::move(result_);
  }

 private:
  // Whether the one unit is neither joined with others nor made into a library.
  bool isAlone() const {
    return request_.inputs.size() == 1 && request_.inputs.front().units.size() == 1 &&
           request_.type != CL_PROGRAM_BINARY_TYPE_LIBRARY;
  }

  bool addInput(const ProgramContents& input) {
    const CompiledUnits& compiled = input.compiled;
    if (compiled.shards.empty() || prefersLater_ || (compiled.pruned && !isAlone()))
      return llvm::all_of(input.units, [&](const Unit& unit) { return addUnit(unit); });
    auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(compiled.shards.front(), "input"), context_);
    if (!module) return refuse(llvm::toString(module.takeError()));
    llvm::append_range(contents_.units, input.units);
    contents_.compiled.optimize &= compiled.optimize;
    contents_.compiled.offersArgInfo |= compiled.offersArgInfo;
    contents_.compiled.flushesDenormals &= compiled.flushesDenormals;
    return addModule(std::move(*module));
  }

  bool addUnit(const Unit& unit) {
    UnitOptions options{.mayPrune = isAlone(), .keepsVariables = request_.keepsVariables};
    BuildOptions& build = options.build;
    if (llvm::Error error = parseStoredOptions(unit.options).moveInto(build))
      return refuse(llvm::toString(std::move(error)));
    if (unit.source.size() > kMaxSourceBytes)
      return refuse("the source has " + llvm::Twine(unit.source.size()) + " bytes; the limit is " +
                    llvm::Twine(kMaxSourceBytes));
    Unit stored = unit;
    const std::string folder = request_.sourceFolders.empty() ? "" : request_.sourceFolders[contents_.units.size()];
    ClangResult compiled = isSpirv(unit.source)
                               ? compileSpirvUnit(stored, options, folder, request_.device, readFile_, context_)
                               : compileSourceUnit(stored, options, folder);
    result_.log += compiled.log;
    result_.readsClock |= compiled.readsClock;
    if (!compiled.module || !verify(*compiled.module)) return false;
    defineInlineFunctions(*compiled.module);
    dropLinkerLists(*compiled.module);
    contents_.units.push_back(std::move(stored));
    contents_.compiled.pruned = compiled.pruned;
    contents_.compiled.optimize &= build.optimize;
    contents_.compiled.offersArgInfo |= build.offersArgInfo;
    contents_.compiled.flushesDenormals &= build.flushesDenormals;
    return addModule(std::move(compiled.module));
  }

  // Leaves the unit with the headers that it uses.
  ClangResult compileSourceUnit(Unit& unit, UnitOptions options, const std::string& sourceFolder) {
    std::vector<std::string>& arguments = options.build.clangArguments;
    if (!sourceFolder.empty())
      arguments.insert(arguments.end(), {"-debug-info-kind=limited", "-debug-info-macro", "-main-file-name",
                                         kSourceName, "-fdebug-compilation-dir=" + sourceFolder});
    const auto files = llvm::makeIntrusiveRefCnt<HeaderFiles>(unit.headers, readFile_);
    ClangResult compiled = compileUnit(unit.source, options, request_.device, prefersLater_, files, context_);
    unit.headers = files->usedHeaders();
    return compiled;
  }

  // Clang lets a few errors of type through, and makes nonsense of them.
  bool verify(const llvm::Module& module) {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    return !llvm::verifyModule(module, &stream) ||
           refuse("the program uses a value or a function with the wrong type: " +
                  llvm::StringRef(problems).split('\n').first);
  }

  void finish() {
    CompiledUnits& compiled = contents_.compiled;
    contents_.type = request_.type;
    if (request_.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
      resolveAliases(*module_);
      std::optional<std::vector<KernelInfo>> kernels = validateExecutable(*module_, request_, result_.log);
      if (!kernels) return;
      dropMissingSymbols(*module_);
      if (llvm::Error error = layOutVariables(*module_).moveInto(compiled.variables)) {
        refuse(llvm::toString(std::move(error)));
        return;
      }
      compiled.kernels = std::move(*kernels);
    }
    // A debugger shows variables that no kernel reaches.
    compiled.shards =
        request_.sourceFolders.empty() ? writeShards(*module_, compiled.kernels) : std::vector{writeBitcode(*module_)};
    chooseKernelsInWarps(request_, compiled);
    compiled.digest = digestOf(archive(compiled.shards));
    result_.contents = std::move(contents_);
  }

  static void logDiagnostic(const llvm::DiagnosticInfo* diagnostic, void* log) {
    llvm::raw_string_ostream stream(*static_cast<std::string*>(log));
    llvm::DiagnosticPrinterRawOStream printer(stream);
    stream << llvm::LLVMContext::getDiagnosticMessagePrefix(diagnostic->getSeverity()) << ": ";
    diagnostic->print(printer);
    stream << '\n';
  }

  bool refuse(const llvm::Twine& problem) {
    result_.log += ("error: " + problem + "\n").str();
    return false;
  }

  bool addModule(std::unique_ptr<llvm::Module> module) {
    if (!module_) {
      module_ = std::move(module);
      return true;
    }
    if (!linker_) linker_.emplace(*module_);
    return !linker_->linkInModule(std::move(module));
  }

  const ProgramRequest& request_;
  ReadFile readFile_;
  bool prefersLater_;  // for the units that name no dialect
  ProgramResult result_;
  ProgramContents contents_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::optional<llvm::Linker> linker_;
};

}  // namespace

ProgramResult compileProgram(const ProgramRequest& request, ReadFile readFile) {
  return ProgramBuilder(request, readFile).run();
}

}  // namespace weft::compiler
