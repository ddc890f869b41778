#include "devices/cpu/jit/compile_variant.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "core/log.hpp"
#include "devices/cpu/common/compiler_thread.hpp"
#include "devices/cpu/common/stopwatch.hpp"
#include "devices/cpu/common/too_costly.hpp"
#include "devices/cpu/debug/debug_sources.hpp"
#include "devices/cpu/jit/code_generator.hpp"
#include "devices/cpu/jit/load_kernel.hpp"
#include "devices/cpu/lowering/debug_lowering.hpp"
#include "devices/cpu/vectorizer/remarks.hpp"

namespace weft::cpu {
namespace {

struct Diagnostics {
  std::string errors;
  std::set<ScatteredLine> scattered;
  uint64_t frameBytes = 0;  // of all the functions
};

// Without a handler, LLVM prints an error and exits.
void collect(const llvm::DiagnosticInfo* diagnostic, void* destination) {
  auto& collected = *static_cast<Diagnostics*>(destination);
  if (const auto* remark = llvm::dyn_cast<llvm::OptimizationRemarkAnalysis>(diagnostic);
      remark && remark->getPassName() == kRemarkSource) {
    const llvm::DiagnosticLocation place = remark->getLocation();
    collected.scattered.insert({place.getRelativePath().str(), place.getLine(), remark->getRemarkName() == kScatter});
  }
  if (const auto* frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(diagnostic))
    collected.frameBytes += frame->getStackSize();
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  llvm::raw_string_ostream stream(collected.errors);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

void logCode(const llvm::Module& module, const KernelInfo& kernel, const CodeGenerator& generator) {
  if (settings().logIr) {
    std::string text;
    llvm::raw_string_ostream(text) << module;
    logLine(concat("IR of ", kernel.name, ":\n", text));
  }
  if (settings().logAsm) {
    llvm::Expected<std::string> text = generator.emit(*llvm::CloneModule(module), llvm::CodeGenFileType::AssemblyFile);
    logLine(concat("assembly of ", kernel.name, ":\n", text ? *text : llvm::toString(text.takeError())));
  }
}

llvm::Error compile(const ProgramContents& program, const KernelInfo& kernel, VariantKey key, Effort effort,
                    CompiledVariant& result, std::string& timings) {
  const bool plain = effort == Effort::Plain;
  if (effort != Effort::Full) key.width = 1;
  Stopwatch stopwatch;
  Diagnostics diagnostics;
  llvm::LLVMContext context;
  context.setDiscardValueNames(!settings().logIr);
  context.setDiagnosticHandlerCallBack(collect, &diagnostics);
  const CodeGenerator generator(/*optimize=*/!plain);
  std::unique_ptr<llvm::Module> module;
  const bool debugging = settings().debugging();
  auto loaded =
      debugging ? rebuildForDebugger(program, context) : loadKernel(program.compiled.bitcode, kernel.name, context);
  if (llvm::Error error = std::move(loaded).moveInto(module)) return error;
  timings = "read " + stopwatch.lap();

  const LoweringOptions options{.optimize = program.compiled.optimize && !plain,
                                .plain = plain,
                                .verifyEachPass = settings().verify,
                                .keepLines = !settings().profileFile.empty()};
  auto lowered = debugging ? lowerForDebugger(*module, kernel, key, generator.target())
                           : lowerKernel(*module, kernel, key, generator.target(), options);
  if (llvm::Error error = std::move(lowered).moveInto(result.lowered)) return error;
  if (!debugging) llvm::StripDebugInfo(*module);
  timings += ", passes " + stopwatch.lap();

  logCode(*module, kernel, generator);
  stopwatch.lap();
  // This warning is how the code generator tells a frame's size. A debugger's runtime has stacks of its own.
  if (!debugging)
    for (llvm::Function& function : *module) function.addFnAttr("warn-stack-size", "0");
  if (llvm::Error error = generator.emit(*module, llvm::CodeGenFileType::ObjectFile).moveInto(result.object))
    return error;
  timings += ", code generation " + stopwatch.lap();
  result.stackBytes = diagnostics.frameBytes;
  if (result.lowered.width > 1) result.scattered.assign(diagnostics.scattered.begin(), diagnostics.scattered.end());
  return diagnostics.errors.empty() ? llvm::Error::success() : llvm::createStringError(diagnostics.errors);
}

std::chrono::seconds timeFor(Effort effort) {
  if (effort == Effort::Plain) return std::chrono::seconds::max();
  const std::chrono::seconds full(settings().compileSeconds);
  return effort == Effort::Full ? full : full / 2;
}

}  // namespace

llvm::Expected<CompiledVariant> compileVariant(const ProgramContents& program, const KernelInfo& kernel,
                                               const VariantKey& key, Effort& effort, std::string& timings) {
  for (;; effort = effort == Effort::Full && key.width > 1 ? Effort::Scalar : Effort::Plain) {
    if (timeFor(effort).count() == 0) continue;
    CompiledVariant result;
    const auto attempt = [&] {
      // Abandoned work may leave these in no state to be destroyed.
      CompiledVariant code;
      std::string stages;
      llvm::Error error = compile(program, kernel, key, effort, code, stages);
      result = std::move(code);
      timings = std::move(stages);
      return error;
    };
    if (llvm::Error error = runOnCompilerThread(attempt, timeFor(effort))) {
      if (effort == Effort::Plain || !error.isA<TooCostly>()) return error;
      llvm::consumeError(std::move(error));
      continue;
    }
    if (effort != Effort::Full)
      result.lowered.narrowReason = concat("it is too large to ", effort == Effort::Plain ? "optimise" : "vectorize",
                                           " within WEFT_COMPILE_SECONDS");
    return result;
  }
}

}  // namespace weft::cpu
