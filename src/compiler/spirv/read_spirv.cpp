#include "compiler/spirv/read_spirv.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/spirv/debug_info.hpp"
#include "compiler/spirv/declarations.hpp"
#include "compiler/spirv/function_body.hpp"
#include "compiler/spirv/kernels.hpp"
#include "compiler/spirv/khronos_tools.hpp"
#include "compiler/spirv/loop_steps.hpp"
#include "compiler/spirv/work_items.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::ArrayRef;
using llvm::Twine;

// Clang's, for spir64.
constexpr const char* kTriple = "spir64-unknown-unknown";
constexpr const char* kDataLayout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

llvm::FastMathFlags relaxationsOf(uint32_t mode) {
  using Mask = spv::FPFastMathModeMask;
  const auto has = [&](Mask bit) { return (mode & static_cast<uint32_t>(bit | Mask::Fast)) != 0; };
  llvm::FastMathFlags flags;
  flags.setNoNaNs(has(Mask::NotNaN));
  flags.setNoInfs(has(Mask::NotInf));
  flags.setNoSignedZeros(has(Mask::NSZ));
  flags.setAllowReciprocal(has(Mask::AllowRecip));
  flags.setAllowContract(has(Mask::AllowContractFastINTEL));
  flags.setAllowReassoc(has(Mask::AllowReassocINTEL));
  return flags;
}

class ModuleReader {
 public:
  ModuleReader(std::string_view bytes, const SpirvOptions& options, llvm::LLVMContext& context)
      : source_(bytes),
        options_(options),
        module_(std::make_unique<llvm::Module>(kListingName, context)),
        reader_(*module_, annotations_) {
    module_->setTargetTriple(llvm::Triple(kTriple));
    module_->setDataLayout(kDataLayout);
    for (size_t index = 0; index < source_.size(); ++index) instructions_.push_back(Instruction::of(source_, index));
  }

  SpirvUnit read() {
    const std::vector<const Instruction*> declarations = sortOut();
    demand(annotations_.hasMemoryModel, "the SPIR-V module has no OpMemoryModel");
    validate(source_, annotations_);

    DebugInfo debugInfo(reader_, options_);
    readDeclarations(declarations);
    for (const Instruction& instruction : instructions_) at(instruction, [&] { debugInfo.note(instruction); });
    for (FunctionText& text : texts_) at(text.all.front(), [&] { declareFunction(text); });
    for (const FunctionText& text : texts_) readFunction(text, debugInfo);
    for (const EntryPoint& entry : annotations_.entryPoints) addKernel(entry, debugInfo);
    std::vector<Header> files = debugInfo.finish();
    if (debugInfo.usesListing()) files.push_back({kListingName, listFunctions(source_, annotations_)});
    verify();
    tidy();
    return {std::move(module_), std::move(files)};
  }

 private:
  // Adds the instruction to the reason for a refusal.
  void at(const Instruction& instruction, llvm::function_ref<void()> step) const {
    try {
      step();
    } catch (const InvalidSpirv& problem) {
      refuse(nameOf(instruction.op) + ", instruction " + Twine(&instruction - instructions_.data() + 1) +
             " of the SPIR-V module: " + problem.what());
    }
  }

  // Reads the annotations and finds the functions. Returns what is left.
  std::vector<const Instruction*> sortOut() {
    std::vector<const Instruction*> declarations;
    const Instruction* start = nullptr;
    for (const Instruction& instruction : instructions_)
      at(instruction, [&] {
        if (annotations_.isDebugInformation(instruction)) return;
        if (instruction.op == Op::OpFunction) {
          demand(!start, "the function before it has no OpFunctionEnd");
          start = &instruction;
        } else if (start && instruction.op == Op::OpFunctionEnd) {
          texts_.push_back({{std::exchange(start, nullptr), &instruction}});
        } else if (!start) {
          demand(texts_.empty(), "it follows a function");
          if (!annotations_.read(instruction)) declarations.push_back(&instruction);
        }
      });
    demand(!start, "the SPIR-V module is cut short: its last function has no OpFunctionEnd");
    return declarations;
  }

  void readDeclarations(ArrayRef<const Instruction*> declarations) {
    llvm::LLVMContext& context = module_->getContext();
    llvm::Function* scratch = llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                                                     llvm::GlobalValue::InternalLinkage, 0, "", module_.get());
    reader_.builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", scratch));
    for (const Instruction* instruction : declarations)
      at(*instruction, [&] {
        readDeclaration(reader_, *instruction);
        if (instruction->op != Op::OpVariable) return;
        if (const auto meaning = annotations_.find(instruction->word(1), spv::Decoration::BuiltIn))
          builtinVariables_.emplace_back(llvm::cast<llvm::GlobalVariable>(reader_.findValue(instruction->word(1))),
                                         spv::BuiltIn{meaning->word(0)});
      });
    scratch->eraseFromParent();
  }

  void declareFunction(FunctionText& text) {
    const TypeEntry& entry = reader_.typeEntry(text.all.front().word(3));
    auto* type = llvm::dyn_cast<llvm::FunctionType>(entry.type);
    demand(type != nullptr, "its type is not that of a function");
    llvm::Function* function = text.function =
        llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, 0, "", module_.get());
    demand(textOf_.emplace(text.id(), &text).second, "its id is defined twice");
    const bool hasBody = llvm::is_contained(llvm::map_range(text.all, std::mem_fn(&Instruction::op)), Op::OpLabel);
    demand(link(*function, text.id(), annotations_) != hasBody, hasBody ? "an import has a body" : "it has no body");
    function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    function->setConvergent();
    function->setDoesNotThrow();

    llvm::copy_if(text.all, std::back_inserter(text.parameters),
                  [](const Instruction& each) { return each.op == Op::OpFunctionParameter; });
    demand(text.parameters.size() == function->arg_size(), "its parameters are not those of its type");
    for (auto [argument, parameter] : llvm::zip(function->args(), text.parameters)) {
      reader_.define(parameter.word(1), parameter.word(0), &argument);
      if (!annotations_.isPassedByValue(parameter.word(1))) continue;
      llvm::Type* pointee = reader_.pointeeOf(parameter.word(0));
      const llvm::Align alignment =
          reader_.alignmentOf(parameter.word(1)).value_or(module_->getDataLayout().getABITypeAlign(pointee));
      argument.addAttrs(llvm::AttrBuilder(module_->getContext()).addByValAttr(pointee).addAlignmentAttr(alignment));
    }
  }

  void relaxFor(const Instruction& instruction) {
    llvm::FastMathFlags flags = options_.relaxations;
    if (const auto mode = instruction.size() > 1
                              ? annotations_.find(instruction.word(1), spv::Decoration::FPFastMathMode)
                              : std::nullopt)
      flags |= relaxationsOf(mode->word(0));
    reader_.builder.setFastMathFlags(flags);
  }

  void readFunction(const FunctionText& text, DebugInfo& debugInfo) {
    std::optional<FunctionBody> body;
    at(text.all.front(), [&] {
      body.emplace(reader_, textOf_, text);
      if (!text.function->empty()) debugInfo.beginFunction(*text.function, text.id(), text.all, listingLine_ + 1);
    });
    if (!body || text.function->empty()) {
      listingLine_ += text.parameters.size() + 2;
      return;
    }
    for (const Instruction& instruction : text.all)
      at(instruction, [&] {
        if (annotations_.isDebugInformation(instruction)) return debugInfo.follow(instruction);
        reader_.builder.SetCurrentDebugLocation(debugInfo.currentPlace(++listingLine_));
        relaxFor(instruction);
        if (instruction.op != Op::OpFunction && instruction.op != Op::OpFunctionParameter) body->read(instruction);
      });
    ++listingLine_;  // for OpFunctionEnd
    at(text.all.front(), [&] { body->finish(); });
    for (const Instruction& instruction : text.all)
      if (instruction.op == Op::OpPhi) at(instruction, [&] { body->completePhi(instruction); });
    debugInfo.endFunction();
  }

  // LLVM's translator puts a function before each kernel that only calls it. It would add a frame to every finding.
  // Null if the function does more.
  const FunctionText* calleeOfWrapper(const FunctionText& text) const {
    const llvm::Function& function = *text.function;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&function.getEntryBlock().front());
    const Instruction* source = std::ranges::find(text.all, Op::OpFunctionCall, &Instruction::op);
    if (!call || source == text.all.end() || !llvm::isa<llvm::ReturnInst>(call->getNextNode())) return nullptr;
    const FunctionText& callee = *textOf_.at(source->word(2));
    const bool onlyForwards = !callee.function->empty() &&
                              callee.function->getAttributes() == function.getAttributes() &&
                              llvm::equal(call->args(), llvm::make_pointer_range(function.args()));
    return onlyForwards ? &callee : nullptr;
  }

  void addKernel(const EntryPoint& entry, DebugInfo& debugInfo) {
    try {
      const auto text = textOf_.find(entry.function);
      demand(text != textOf_.end() && !text->second->function->empty(), "the module does not define its function");
      const FunctionText* callee = calleeOfWrapper(*text->second);
      const FunctionText& body = callee ? *callee : *text->second;
      std::vector<KernelParameter> parameters;
      for (const auto [index, parameter] : llvm::enumerate(body.parameters)) {
        const llvm::StringRef name = annotations_.nameOf(parameter.word(1));
        parameters.push_back({parameter.word(0), name.empty() ? debugInfo.nameOfArgument(body.id(), index) : name});
      }
      llvm::Function& kernel = defineKernel(reader_, entry, *body.function, parameters);
      kernel.addFnAttr("uniform-work-group-size", options_.needsUniformGroups ? "true" : "false");
    } catch (const InvalidSpirv& problem) {
      refuse("OpEntryPoint of kernel '" + entry.name + "': " + problem.what());
    }
  }

  // LLVM's verifier finds what the reader does not check: a use that its definition does not dominate, a phi in the
  // wrong place, a repeated case.
  void verify() const {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(*module_, &stream))
      refuse("the SPIR-V module is invalid: " + llvm::StringRef(problems).split('\n').first);
  }

  // Removes unused functions, blocks and insertions, and replaces the built-in variables. Later passes expect none of
  // these, as Clang leaves none, and in a block that nothing reaches a value may even be its own operand.
  void tidy() {
    for (llvm::Function& function : llvm::make_early_inc_range(*module_)) {
      if (function.hasLocalLinkage() && function.use_empty()) {
        function.eraseFromParent();
        continue;
      }
      if (function.empty()) continue;
      llvm::EliminateUnreachableBlocks(function);
      markStepsThatCannotWrap(function);
      llvm::SmallVector<llvm::WeakTrackingVH> pairs;
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (llvm::isa<llvm::InsertValueInst>(instruction) && instruction.use_empty()) pairs.emplace_back(&instruction);
      for (const llvm::WeakTrackingVH& pair : pairs) eraseUnusedInsertions(pair);
    }
    reader_.builder.clearFastMathFlags();
    for (const auto& [variable, meaning] : builtinVariables_) replaceBuiltinVariable(reader_, *variable, meaning);
  }

  static void eraseUnusedInsertions(llvm::Value* value) {
    while (auto* insertion =
               llvm::dyn_cast_or_null<llvm::InsertValueInst>(value && value->use_empty() ? value : nullptr)) {
      value = insertion->getAggregateOperand();
      insertion->eraseFromParent();
    }
  }

  const SpirvModule source_;
  const SpirvOptions& options_;
  std::vector<Instruction> instructions_;
  Annotations annotations_;
  std::unique_ptr<llvm::Module> module_;
  Reader reader_;
  std::vector<FunctionText> texts_;
  FunctionsById textOf_;
  std::vector<std::pair<llvm::GlobalVariable*, spv::BuiltIn>> builtinVariables_;
  uint32_t listingLine_ = 0;
};

}  // namespace
}  // namespace weft::compiler::spirv

namespace weft::compiler {

SpirvUnit readSpirv(std::string_view bytes, const SpirvOptions& options, llvm::LLVMContext& context) {
  return spirv::ModuleReader(bytes, options, context).read();
}

}  // namespace weft::compiler
