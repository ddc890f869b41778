#include "compiler/frontend/run_clang.hpp"

#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/ParseAST.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>

#include <boost/algorithm/string/replace.hpp>

#include "compiler/frontend/absent_features.hpp"
#include "compiler/frontend/builtin_overloads.hpp"
#include "compiler/frontend/clang_arguments.hpp"
#include "compiler/frontend/debug_names.hpp"
#include "compiler/frontend/ir_consumer.hpp"
#include "compiler/frontend/later_builtins.hpp"

namespace weft::compiler {
namespace {

// Each diagnostic quotes its line, so a long line with many warnings would otherwise make a log of quadratic size.
class LogPrinter final : public clang::TextDiagnosticPrinter {
 public:
  LogPrinter(llvm::raw_ostream& log, clang::DiagnosticOptions& options)
      : TextDiagnosticPrinter(log, options), log_(log) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level >= clang::DiagnosticsEngine::Error || log_.tell() < kMaxWarningBytes)
      TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    else if (!std::exchange(isFull_, true))
      log_ << "note: further warnings are left out\n";
  }

 private:
  static constexpr uint64_t kMaxWarningBytes = 1 << 20;

  llvm::raw_ostream& log_;
  bool isFull_ = false;
};

// Takes the place of the engine's consumer while it lives, and passes on diagnostics up to the first undecided call.
class UndecidedCallCollector final : public clang::DiagnosticConsumer {
 public:
  UndecidedCallCollector(clang::DiagnosticsEngine& diagnostics, const BuiltinOverloads& overloads, CallSites& calls)
      : diagnostics_(diagnostics), printer_(*diagnostics.getClient()), overloads_(overloads), calls_(calls) {
    diagnostics_.setClient(this, /*ShouldOwnClient=*/false);
  }
  ~UndecidedCallCollector() override { diagnostics_.setClient(&printer_, /*ShouldOwnClient=*/false); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (overloads_.isUndecidedCall(diagnostic)) {
      calls_.insert(diagnostic.getLocation());
      diagnostics_.setErrorLimit(0);  // so that one parse finds them all
    }
    if (calls_.empty()) printer_.HandleDiagnostic(level, diagnostic);
  }

 private:
  clang::DiagnosticsEngine& diagnostics_;
  clang::DiagnosticConsumer& printer_;
  const BuiltinOverloads& overloads_;
  CallSites& calls_;
};

class PreprocessorHooks final : public clang::PPCallbacks {
 public:
  PreprocessorHooks(clang::DiagnosticsEngine& diagnostics, Version device, ClangResult& result)
      : diagnostics_(diagnostics), device_(device), result_(result) {}

  void Ifdef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override {
    noteTest(name);
  }
  void Ifndef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override {
    noteTest(name);
  }
  void Defined(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange) override { noteTest(name); }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (!definition.getMacroInfo()->isBuiltinMacro()) return noteTest(name);
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    result_.readsClock |= text == "__DATE__" || text == "__TIME__";
  }

  // Clang would warn about the extensions that Weft offers earlier than OpenCL C 2.0.
  void PragmaOpenCLExtension(clang::SourceLocation start, const clang::IdentifierInfo* name, clang::SourceLocation end,
                             unsigned) override {
    if (!isLanguageExtension(name->getName(), device_)) return;
    diagnostics_.pushMappings(start);
    diagnostics_.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "ignored-pragmas",
                                     clang::diag::Severity::Ignored, start);
    diagnostics_.popMappings(end);
  }

 private:
  void noteTest(const clang::Token& macro) {
    const llvm::StringRef name = macro.getIdentifierInfo()->getName();
    if (!name.starts_with("cl_") && !name.starts_with("__opencl_c_")) return;
    const clang::SourceManager& sources = diagnostics_.getSourceManager();
    if (!sources.getFilename(sources.getExpansionLoc(macro.getLocation())).starts_with("/<weft>/"))
      result_.testedMacros.insert(name);
  }

  clang::DiagnosticsEngine& diagnostics_;
  Version device_;
  ClangResult& result_;
};

bool configure(clang::CompilerInstance& compiler, const UnitOptions& options, clang::DiagnosticConsumer& printer) {
  const std::vector<std::string> arguments = clangArguments(options.build, options.dialect, options.keepsVariables);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  clang::DiagnosticOptions defaults;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), defaults, &printer, /*ShouldOwnClient=*/false);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers, diagnostics)) return false;
  compiler.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  return compiler.createTarget();
}

// The `__debug` pragmas print to standard error or crash. The `module` pragmas start more compilers, which write files.
void ignoreClangsOwnPragmas(clang::Preprocessor& preprocessor) {
  for (const char* name : {"__debug", "module"})
    preprocessor.AddPragmaHandler("clang", new clang::EmptyPragmaHandler(name));  // it takes the old one's place
}

// Clang's own actions would bring in its back end and its guess at the size of the stack. If this returns undecided
// calls, the result is of no use.
CallSites parseAndGenerate(clang::CompilerInstance& compiler, llvm::LLVMContext& context, const UnitOptions& options,
                           const CallSites& plainCalls, ClangResult& result) {
  compiler.createPreprocessor(clang::TU_Complete);
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(), compiler.getLangOpts());
  preprocessor.addPPCallbacks(
      std::make_unique<PreprocessorHooks>(compiler.getDiagnostics(), options.dialect.device, result));
  ignoreClangsOwnPragmas(preprocessor);
  compiler.createASTContext();

  const std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(compiler, kSourceName, context);
  IrConsumer consumer(*generator, options.mayPrune, options.keepsVariables);
  consumer.Initialize(compiler.getASTContext());
  compiler.getDiagnosticClient().BeginSourceFile(compiler.getLangOpts(), &preprocessor);
  clang::Sema sema(preprocessor, compiler.getASTContext(), consumer);
  LaterBuiltins laterBuiltins(sema, compiler.getLangOpts());
  BuiltinOverloads overloads(sema, compiler.getLangOpts(), plainCalls);
  AbsentFeatures absentFeatures(preprocessor);
  preprocessor.setTokenWatcher([&](const clang::Token& token) {
    absentFeatures.see(token);
    overloads.see(token);
    laterBuiltins.see(token);
  });
  CallSites undecidedCalls;
  {
    const UndecidedCallCollector collector(compiler.getDiagnostics(), overloads, undecidedCalls);
    clang::ParseAST(sema);
  }
  result.errors = compiler.getDiagnostics().getNumErrors();
  result.usesWhatWeftLacks = absentFeatures.explain();
  compiler.getDiagnosticClient().EndSourceFile();
  if (!compiler.getDiagnostics().hasErrorOccurred()) result.module = generator->ReleaseModule();
  if (result.module && compiler.getCodeGenOpts().MacroDebugInfo) describeMacrosAndSamplers(compiler, *result.module);
  result.pruned = consumer.pruned();
  return undecidedCalls;
}

std::string asOneFile(const std::string& source) {
  // Applications paste files together, and Clang skips a byte order mark only at the very start.
  std::string text = boost::replace_all_copy(source, "\n\xEF\xBB\xBF", "\n");
  // Clang finds columns in a last line without an end by searching it, which is quadratic for one-line programs.
  text += '\n';
  return text;
}

}  // namespace

ClangResult runClang(const std::string& source, UnitOptions options, const llvm::IntrusiveRefCntPtr<HeaderFiles>& files,
                     llvm::LLVMContext& context) {
  const std::string text = asOneFile(source);
  // Clang has no table of these functions, and reading their declarations would slow every small build.
  const auto mayMention = [&](llvm::StringRef name) {
    return llvm::StringRef(source).contains(name) || llvm::StringRef(source).contains("include") ||
           llvm::any_of(options.build.clangArguments, [&](llvm::StringRef word) { return word.contains(name); });
  };
  if (mayMention("intel_sub_group")) options.build.clangArguments.emplace_back("-D__weft_declares_intel_subgroups");
  if (mayMention("read_write")) options.build.clangArguments.emplace_back("-D__weft_declares_read_write_mipmaps");
  // An undecided call hides those that take its result, so each level of such calls takes one more parse.
  for (CallSites plainCalls;;) {
    ClangResult result;
    llvm::raw_string_ostream log(result.log);
    clang::CompilerInstance compiler;
    LogPrinter printer(log, compiler.getDiagnosticOpts());
    compiler.setVirtualFileSystem(files);
    if (!configure(compiler, options, printer)) return result;

    compiler.createFileManager();
    compiler.createSourceManager();
    clang::SourceManager& sources = compiler.getSourceManager();
    sources.setMainFileID(sources.createFileID(llvm::MemoryBuffer::getMemBuffer(text, kSourceName)));
    const CallSites undecidedCalls = parseAndGenerate(compiler, context, options, plainCalls, result);
    if (undecidedCalls.empty()) return result;
    plainCalls.insert_range(undecidedCalls);
  }
}

}  // namespace weft::compiler
