#include "devices/cpu/frontend/frontend.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include "core/settings.hpp"
#include "devices/cpu/common/compiler_thread.hpp"
#include "devices/cpu/frontend/check_executable.hpp"
#include "devices/cpu/frontend/limits.hpp"
#include "devices/cpu/frontend/run_clang.hpp"
#include "devices/cpu/frontend/undefined_symbols.hpp"

namespace weft::cpu {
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
  // `alone` says that the input is neither joined with others nor made into a library.
  ProgramBuilder(FrontendResult& result, bool alone) : result_(result), alone_(alone) {
    context_.setDiscardValueNames(true);
    context_.setDiagnosticHandlerCallBack(logDiagnostic, &result_.log);
  }

  bool addUnit(Unit unit, bool useDisk, llvm::ArrayRef<std::string> moreArguments = {}) {
    llvm::Expected<BuildOptions> options = parseStoredOptions(unit.options);
    if (!options) return refuse(llvm::toString(options.takeError()));
    if (options->standard > "CL1.2")
      return refuse("this device compiles OpenCL C up to 1.2, not -cl-std=" + options->standard);
    if (unit.source.size() > kMaxSourceBytes)
      return refuse("the source has " + llvm::Twine(unit.source.size()) + " bytes; the limit is " +
                    llvm::Twine(kMaxSourceBytes));

    llvm::append_range(options->clangArguments, moreArguments);
    const auto files = llvm::makeIntrusiveRefCnt<HeaderFiles>(unit.headers, useDisk);
    ClangResult compiled = runClang(unit.source, *options, alone_, files, context_);
    result_.log += compiled.log;
    result_.readsClock |= compiled.readsClock;
    result_.diskLookups = files->diskLookups();
    if (!compiled.module) return false;

    defineInlineFunctions(*compiled.module);
    dropLinkerLists(*compiled.module);
    unit.headers = files->usedHeaders();
    contents_.units.push_back(std::move(unit));
    contents_.compiled.pruned = compiled.pruned;
    contents_.compiled.optimize &= options->optimize;
    contents_.compiled.offersArgInfo |= options->offersArgInfo;
    contents_.compiled.flushesDenormals &= options->flushesDenormals;
    return addModule(std::move(compiled.module));
  }

  bool addProgram(const ProgramContents& input) {
    if (input.compiled.pruned && !alone_) return addUnit(input.units.front(), /*useDisk=*/false);
    auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(input.compiled.bitcode, "input"), context_);
    if (!module) return refuse(llvm::toString(module.takeError()));
    llvm::append_range(contents_.units, input.units);
    contents_.compiled.optimize &= input.compiled.optimize;
    contents_.compiled.offersArgInfo |= input.compiled.offersArgInfo;
    contents_.compiled.flushesDenormals &= input.compiled.flushesDenormals;
    return addModule(std::move(*module));
  }

  void finish(cl_program_binary_type type) {
    contents_.type = type;
    if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
      resolveAliases(*module_);
      std::optional<std::vector<KernelInfo>> kernels = checkExecutable(*module_, result_.log);
      if (!kernels) return;
      dropMissingSymbols(*module_);
      contents_.compiled.kernels = std::move(*kernels);
    }
    writeBitcode();
    result_.contents = std::move(contents_);
  }

 private:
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

  // WriteBitcodeToFile would add a symbol table, which only a native linker reads.
  void writeBitcode() {
    llvm::SmallVector<char, 0> bytes;
    {
      llvm::BitcodeWriter writer(bytes);
      writer.writeModule(*module_);
      writer.writeStrtab();
    }
    contents_.compiled.bitcode.assign(bytes.data(), bytes.size());
  }

  FrontendResult& result_;
  bool alone_;
  ProgramContents contents_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::optional<llvm::Linker> linker_;
};

FrontendResult buildProgram(cl_program_binary_type type, size_t inputs,
                            llvm::function_ref<bool(ProgramBuilder&)> addInputs) {
  FrontendResult finished;
  llvm::Error error = runOnCompilerThread(
      [&] {
        FrontendResult result;  // abandoned work may leave it in no state to be destroyed
        ProgramBuilder builder(result, inputs == 1 && type != CL_PROGRAM_BINARY_TYPE_LIBRARY);
        if (addInputs(builder)) builder.finish(type);
        finished = std::move(result);
        return llvm::Error::success();
      },
      std::max(kLeastBuildTime, 2 * std::chrono::seconds(settings().compileSeconds)));
  if (error) return {{}, "error: " + llvm::toString(std::move(error)) + "\n"};
  return finished;
}

}  // namespace

FrontendResult compileUnit(Unit unit, cl_program_binary_type type) {
  if (llvm::Error error = toStoredOptions(unit.options).moveInto(unit.options))
    return {{}, "error: " + llvm::toString(std::move(error)) + "\n"};
  return buildProgram(type, 1, [&](ProgramBuilder& builder) { return builder.addUnit(std::move(unit), true); });
}

FrontendResult linkPrograms(std::span<const ProgramContents* const> inputs, cl_program_binary_type type) {
  return buildProgram(type, inputs.size(), [&](ProgramBuilder& builder) {
    return llvm::all_of(inputs, [&](const ProgramContents* input) { return builder.addProgram(*input); });
  });
}

FrontendResult recompileUnits(std::vector<Unit> units, cl_program_binary_type type) {
  return buildProgram(type, units.size(), [&](ProgramBuilder& builder) {
    return llvm::all_of(units, [&](Unit& unit) { return builder.addUnit(std::move(unit), false); });
  });
}

FrontendResult recompileWithDebugInfo(std::span<const Unit> units, std::span<const std::string> folders) {
  return buildProgram(CL_PROGRAM_BINARY_TYPE_EXECUTABLE, units.size(), [&](ProgramBuilder& builder) {
    for (size_t index = 0; index < units.size(); ++index)
      if (!builder.addUnit(units[index], false,
                           {"-debug-info-kind=limited", "-main-file-name", kSourceName,
                            "-fdebug-compilation-dir=" + folders[index]}))
        return false;
    return true;
  });
}

}  // namespace weft::cpu
