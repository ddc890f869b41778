#include "runtime/builtins/pack/family.hpp"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/passes/opaque_handles.hpp"

namespace weft::builtins {
namespace {

// Opening a module costs a fixed amount and a little for each function; bodies are read only when they are needed.
constexpr size_t kFunctionsPerPiece = 18;

constexpr const char* kPasses =
    "function(sroa,lower-expect),always-inline,globaldce,"
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-rotate,loop-unroll-full),"
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,adce,simplifycfg),globaldce";

// Clang reads and writes four components for a three-component vector, so packed.h cannot say this in OpenCL C.
void lowerPackedAccesses(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const bool loads = function.getName().contains("__weft_load_packed");
    if (!loads && !function.getName().contains("__weft_store_packed")) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      llvm::Value* address = call->getArgOperand(0);
      llvm::Type* type = loads ? call->getType() : call->getArgOperand(1)->getType();
      const llvm::Align alignment(type->getScalarSizeInBits() / 8);
      if (loads)
        call->replaceAllUsesWith(new llvm::LoadInst(type, address, "", false, alignment, call->getIterator()));
      else
        new llvm::StoreInst(call->getArgOperand(1), address, false, alignment, call->getIterator());
      call->eraseFromParent();
    }
  }
}

llvm::Error optimize(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const bool specialised = function.hasSection();
    function.setSection("");
    if (specialised)
      function.removeFnAttr(llvm::Attribute::AlwaysInline);
    else if (function.hasLocalLinkage())
      function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(llvm::wrap(&module), kPasses, nullptr, options);
  LLVMDisposePassBuilderOptions(options);
  return llvm::unwrap(error);
}

// Pieces refer to each other by name. What is not an overload gets a name that no program can spell.
void publishSymbols(llvm::Module& module, llvm::StringRef family) {
  for (llvm::GlobalValue& value : module.global_values()) {
    const std::string name = value.getName().str();
    if (value.hasLocalLinkage())
      value.setName("weft." + family + "." + name);
    else if (!name.starts_with("_") && !name.starts_with("llvm."))
      value.setName("weft." + name);
    value.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

// These describe how the library was compiled, and would follow its code into kernels.
void dropBuildAttributes(llvm::Function& function) {
  const auto drop = [](auto& holder) {
    for (const llvm::Attribute& attribute : holder.getAttributes().getFnAttrs())
      if (attribute.isStringAttribute()) holder.removeFnAttr(attribute.getKindAsString());
  };
  drop(function);
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) drop(*call);
}

// A module that takes over some definitions, and declares whatever they use.
class PieceBuilder final : llvm::ValueMaterializer {
 public:
  explicit PieceBuilder(const llvm::Module& family) : module_("", family.getContext()) {
    module_.setDataLayout(family.getDataLayout());
  }

  void take(llvm::GlobalVariable& variable) {
    llvm::cast<llvm::GlobalVariable>(mapper_.mapValue(variable))
        ->setInitializer(mapper_.mapConstant(*variable.getInitializer()));
    symbols_.push_back(variable.getName().str());
  }

  void take(llvm::Function& function) {
    auto* copy = llvm::cast<llvm::Function>(mapper_.mapValue(function));
    copy->stealArgumentListFrom(function);
    copy->splice(copy->begin(), &function);
    mapper_.remapFunction(*copy);
    symbols_.push_back(function.getName().str());
  }

  Piece finish() {
    Piece piece{std::move(symbols_), {}};
    llvm::raw_string_ostream stream(piece.bitcode);
    llvm::WriteBitcodeToFile(module_, stream);
    return piece;
  }

 private:
  llvm::Value* materialize(llvm::Value* value) override {
    if (auto* function = llvm::dyn_cast<llvm::Function>(value)) {
      auto* copy = llvm::Function::Create(function->getFunctionType(), llvm::GlobalValue::ExternalLinkage,
                                          function->getName(), module_);
      copy->copyAttributesFrom(function);
      return copy;
    }
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) {
      auto* copy = new llvm::GlobalVariable(module_, variable->getValueType(), variable->isConstant(),
                                            llvm::GlobalValue::ExternalLinkage, nullptr, variable->getName(), nullptr,
                                            llvm::GlobalValue::NotThreadLocal, variable->getAddressSpace());
      copy->copyAttributesFrom(variable);
      return copy;
    }
    return nullptr;
  }

  llvm::Module module_;
  llvm::ValueToValueMapTy copies_;
  llvm::ValueMapper mapper_{copies_, llvm::RF_IgnoreMissingLocals, nullptr, this};
  std::vector<std::string> symbols_;
};

std::vector<Piece> cut(llvm::Module& module) {
  std::vector<Piece> pieces;
  // Initialisers are never read lazily, so each table stands alone.
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration()) continue;
    PieceBuilder builder(module);
    builder.take(variable);
    pieces.push_back(builder.finish());
  }

  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) functions.push_back(&function);
  for (size_t first = 0; first < functions.size(); first += kFunctionsPerPiece) {
    PieceBuilder builder(module);
    for (llvm::Function* function : llvm::ArrayRef(functions).drop_front(first).take_front(kFunctionsPerPiece))
      builder.take(*function);
    pieces.push_back(builder.finish());
  }
  return pieces;
}

}  // namespace

llvm::Expected<std::vector<Piece>> splitFamily(llvm::StringRef path) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path, diagnostic, context);
  if (!module) return llvm::createStringError(path + ": " + diagnostic.getMessage());

  compiler::lowerOpaqueHandles(*module);
  lowerPackedAccesses(*module);
  if (llvm::verifyModule(*module, &llvm::errs())) return llvm::createStringError(path + " is not valid once lowered");
  if (llvm::Error error = optimize(*module)) return error;
  publishSymbols(*module, llvm::sys::path::stem(path));
  for (llvm::Function& function : *module) dropBuildAttributes(function);
  return cut(*module);
}

}  // namespace weft::builtins
