#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "compiler/compiler.hpp"
#include "compiler/instrument/count_coverage.hpp"
#include "compiler/instrument/line_table.hpp"
#include "compiler/passes/load_kernel.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/target/code_generator.hpp"
#include "compiler/target/link_image.hpp"
#include "compiler/vectorizer/remarks.hpp"
#include "support/stopwatch.hpp"

namespace weft::compiler {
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
    collected.scattered.insert({place.getRelativePath().str(), place.getLine(), remark->getRemarkName() == kScatter,
                                remark->getMsg() == kOccasional});
  }
  if (const auto* frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(diagnostic))
    collected.frameBytes += frame->getStackSize();
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  llvm::raw_string_ostream stream(collected.errors);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

std::unique_ptr<llvm::Module> readModule(const VariantRequest& request, llvm::LLVMContext& context) {
  // A debugger shows variables that the kernel does not reach.
  auto read = request.preset == Preset::Debuggable || request.coverage == Coverage::List
                  ? llvm::parseBitcodeFile(llvm::MemoryBufferRef(request.bitcode, kSourceName), context)
                  : loadKernel(request.bitcode, request.kernel.name, context);
  require(read.takeError());
  return std::move(*read);
}

}  // namespace

CompiledVariant compileVariant(const VariantRequest& request) {
  Stopwatch stopwatch;
  CompiledVariant result;
  Diagnostics diagnostics;
  llvm::LLVMContext context;
  context.setDiscardValueNames(!request.showsIr);
  context.setDiagnosticHandlerCallBack(collect, &diagnostics);
  llvm::TargetMachine& machine = targetMachineFor(request.cpu, /*optimize=*/request.preset != Preset::Plain);
  const std::unique_ptr<llvm::Module> module = readModule(request, context);
  result.timings = "read " + stopwatch.lap();

  if (request.coverage == Coverage::List) {
    result.traits.coverage = countCoverage(*module);
    return result;
  }
  Compilation compilation(*module, request, machine);
  runPipeline(compilation);
  result.traits = compilation.traits;
  result.scattered.assign(diagnostics.scattered.begin(), diagnostics.scattered.end());
  result.timings += ", passes " + stopwatch.lap();
  if (compilation.wantsOtherLanes()) return result;

  if (request.showsIr) llvm::raw_string_ostream(result.ir) << *module;
  if (request.showsAssembly)
    result.assembly = generateCode(*llvm::CloneModule(*module), machine, llvm::CodeGenFileType::AssemblyFile);
  stopwatch.lap();

  // This warning is how the code generator tells a frame's size. A debugger's runtime has stacks of its own.
  const bool isDebuggable = request.preset == Preset::Debuggable;
  if (!isDebuggable)
    for (llvm::Function& function : *module) function.addFnAttr("warn-stack-size", "0");
  std::string object = generateCode(*module, machine, llvm::CodeGenFileType::ObjectFile);
  if (!diagnostics.errors.empty()) require(llvm::createStringError(diagnostics.errors));
  result.traits.stackBytes = diagnostics.frameBytes;
  require(linkImage(object).moveInto(result.image));
  if (request.locates && !isDebuggable) require(readLineRows(object, result.image, result.traits.lines));
  if (isDebuggable)
    result.image.object = std::move(object);
  else
    result.image.sections.clear();
  result.timings += ", code generation " + stopwatch.lap();
  return result;
}

}  // namespace weft::compiler
