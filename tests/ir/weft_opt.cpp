// Runs passes of Weft's compiler by name on a file of IR, verifies it after each, and prints it.
//
// A pass for one function runs on the entry if weft-add-entry has made one, and else on each external function.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/address.hpp"
#include "compiler/pass_table.hpp"
#include "compiler/target/code_generator.hpp"
#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

struct Options {
  cl::OptionCategory own{"weft-opt"};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("FILE.ll"), cl::cat(own)};
  cl::list<std::string> passes{
      "passes", cl::CommaSeparated, cl::cat(own),
      cl::desc("Passes, or print-shapes, print-addresses, print-objects, print-width, print-waits")};
  cl::opt<std::string> cpu{"cpu", cl::init(USUAL_CPU), cl::desc("LLVM's name for it"), cl::cat(own)};
  cl::opt<unsigned> width{"width", cl::init(4), cl::desc("Lanes; a group has 8 work-items, along x"), cl::cat(own)};
  cl::opt<bool> paired{"paired", cl::desc("The width is that of two registers"), cl::cat(own)};
  cl::opt<bool> slack{"slack", cl::desc("The arguments have slack"), cl::cat(own)};
  cl::opt<bool> always{"always", cl::desc("As WEFT_TUNING=always"), cl::cat(own)};
  cl::list<std::string> checks{"checks", cl::CommaSeparated, cl::desc("As WEFT_CHECK"), cl::cat(own)};
  cl::opt<unsigned> boundWord{"bound-word", cl::desc("Of an image in the slot at offset 16"), cl::cat(own)};
};

// A parameter in constant memory stands for an image.
KernelInfo describe(const Function* kernel) {
  KernelInfo info{.name = "k", .localBytes = 1024};
  if (!kernel) return info;
  for (const Argument& parameter : kernel->args()) {
    const auto* pointer = dyn_cast<PointerType>(parameter.getType());
    ArgInfo arg{ArgKind::Value, info.argumentBytes, sizeof(uint64_t)};
    if (parameter.hasByValAttr())
      arg.size = kernel->getDataLayout().getTypeAllocSize(parameter.getParamByValType());
    else if (pointer)
      arg.kind = pointer->getAddressSpace() == kConstantSpace ? ArgKind::Image
                 : pointer->getAddressSpace() == kLocalSpace  ? ArgKind::Local
                                                              : ArgKind::Buffer;
    info.argumentBytes += arg.size;
    info.args.push_back(arg);
  }
  return info;
}

VariantRequest requestFor(const Options& options, const Module& module) {
  VariantRequest request{.kernel = describe(module.getFunction("k")),
                         .key = {.width = static_cast<uint8_t>(options.width),
                                 .paired = options.paired,
                                 .groupBoxes = true,
                                 .fullVectors = true,
                                 .zeroOffset = true,
                                 .smallIds = true,
                                 .slack = options.slack,
                                 .localSize = {8, 1, 1}},
                         .tuning = options.always ? Tuning::Always : Tuning::ByCost,
                         .verifiesEachPass = true};
  for (const std::string& kind : options.checks)
    request.checks.add(static_cast<check::Fault>(find(check::kKindNames, kind) - check::kKindNames.begin()));
  if (options.boundWord != 0) {
    request.kernel.args = {{ArgKind::Image, 16}};
    request.key.boundWords = {options.boundWord};
  }
  return request;
}

void printShapes(Compilation& compilation, Function& function) {
  const FlowGraph graph(function);
  const ShapeAnalysis shapes(function, compilation.vectorTarget(), graph);
  for (const Instruction& instruction : instructions(function)) {
    if (!instruction.hasName()) continue;
    const Shape shape = shapes.shapeOf(&instruction);
    outs() << "; " << instruction.getName() << ": ";
    if (!shape.isLinear() || shape.isUniform())
      outs() << (shape.isUniform() ? "uniform\n" : "varying\n");
    else
      outs() << "stride " << shape.stride << " in " << unsigned{shape.exactBits} << " bits\n";
  }
}

void printAddresses(Compilation& /*compilation*/, Function& function) {
  for (Instruction& load : instructions(function)) {
    if (!isa<LoadInst>(load)) continue;
    const Address address = Address::of(load.getOperand(0), load.getDataLayout()).lowWord();
    outs() << "; " << load.getName() << ": " << address.root->getName();
    for (const auto [index, scale] : address.terms) outs() << " + " << scale << ' ' << index->getName();
    outs() << " + " << address.fixed << '\n';
  }
}

void printObjects(Compilation& compilation, Function& function) {
  for (const Instruction& load : instructions(function)) {
    if (!isa<LoadInst>(load)) continue;
    const ObjectFacts facts = factsOfObject(*load.getOperand(0), compilation.vectorTarget().arguments);
    outs() << "; " << load.getName() << ": " << facts.offsetBits << " bits, "
           << (facts.hasSlack ? "slack\n" : "no slack\n");
  }
}

void printWidth(Compilation& compilation, Function& function) {
  outs() << "; " << function.getName() << ": width " << compilation.traits.width << ' '
         << compilation.traits.narrowReason << '\n';
}

void printWaits(Compilation& compilation, Function& function) {
  outs() << "; " << function.getName() << (compilation.traits.waits ? ": waits\n" : ": ends by itself\n");
}

constexpr Pass kPrinters[] = {{"print-shapes", printShapes},
                              {"print-addresses", printAddresses},
                              {"print-objects", printObjects},
                              {"print-width", printWidth},
                              {"print-waits", printWaits}};

void runPasses(Compilation& compilation, Function* function, ArrayRef<std::string> passes) {
  for (const std::string& name : passes) {
    Function* subject = compilation.entry ? compilation.entry : function;
    if (const Pass* printer = std::ranges::find(kPrinters, name, &Pass::name); printer != std::end(kPrinters))
      printer->onFunction(compilation, *subject);
    else
      compilation.runOn(subject, {name});
  }
}

int run(const Options& options) {
  TargetMachine& machine = targetMachineFor({options.cpu}, /*optimize=*/true);
  LLVMContext context;
  SMDiagnostic diagnostic;
  const std::unique_ptr<Module> module = parseIRFile(options.file, diagnostic, context);
  if (!module) throw CompilerFailure{.reason = diagnostic.getMessage().str()};
  module->setDataLayout(machine.createDataLayout());
  const VariantRequest request = requestFor(options, *module);

  // Internal functions are the helpers of a test, not its subjects.
  SmallVector<Function*> subjects;
  for (Function& function : *module)
    if (!function.isDeclaration() && function.hasExternalLinkage()) subjects.push_back(&function);
  if (all_of(options.passes, [](const std::string& name) { return findPass(name) && findPass(name)->onModule; }) ||
      is_contained(options.passes, "weft-add-entry"))
    subjects = {nullptr};
  for (Function* function : subjects) {
    Compilation compilation(*module, request, machine);
    compilation.verify("reading it");
    runPasses(compilation, function, options.passes);
  }
  outs() << *module;
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace weft::compiler

int main(int count, char** arguments) try {
  weft::compiler::Options options;
  llvm::cl::HideUnrelatedOptions(options.own);
  llvm::cl::ParseCommandLineOptions(count, arguments);
  return weft::compiler::run(options);
} catch (const weft::CompilerFailure& failure) {
  llvm::errs() << "weft-opt: " << failure.reason << '\n';
  return EXIT_FAILURE;
} catch (const std::exception& error) {
  llvm::errs() << "weft-opt: " << error.what() << '\n';
  return EXIT_FAILURE;
}
