#include "compiler/passes/builtin_library.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>

#include <string>
#include <vector>

#include "compiler/analysis/builtin_calls.hpp"
#include "runtime/builtins/bitcode_archive.hpp"

namespace weft::compiler {
namespace {

llvm::StringRef bitcodeOf(llvm::StringRef symbol) { return builtins::embeddedArchive().find(symbol); }

struct Request {
  llvm::StringRef bitcode;
  std::vector<std::string> symbols;
};

// What the module declares and the library defines, with one request for each module of the archive.
auto missingDefinitions(const llvm::Module& module) {
  llvm::MapVector<const char*, Request> requests;
  for (const llvm::GlobalValue& value : module.global_values()) {
    if (!value.isDeclaration()) continue;
    const llvm::StringRef bitcode = bitcodeOf(value.getName());
    if (bitcode.empty()) continue;
    Request& request = requests[bitcode.data()];
    request.bitcode = bitcode;
    request.symbols.push_back(value.getName().str());
  }
  return requests;
}

void ruleOutGpuSampler(llvm::Module& module) {
  for (llvm::Function& function : module)
    if (function.isDeclaration() && function.getName().starts_with("weft.image_read.gpu"))
      new llvm::UnreachableInst(module.getContext(), llvm::BasicBlock::Create(module.getContext(), "", &function));
}

llvm::Error fulfil(const Request& request, llvm::IRMover& mover) {
  llvm::Module& module = mover.getModule();
  auto source = llvm::getLazyBitcodeModule({request.bitcode, "built-ins"}, module.getContext());
  if (!source) return source.takeError();
  (*source)->setDataLayout(module.getDataLayout());

  // Neighbours that a function calls come along now, which saves opening their module again.
  const auto addNeighbour = [](llvm::GlobalValue& value, const llvm::IRMover::ValueAdder& add) { add(value); };
  llvm::SmallVector<llvm::GlobalValue*> wanted;
  for (const std::string& symbol : request.symbols) wanted.push_back((*source)->getNamedValue(symbol));
  return mover.move(std::move(*source), wanted, addNeighbour, /*IsPerformingImport=*/false);
}

}  // namespace

bool isBuiltin(const llvm::Function& declaration) {
  const llvm::StringRef symbol = declaration.getName();
  return symbol == llvm::StringRef(builtinOf(declaration).symbol) ||
         (!builtinName(declaration).empty() && !bitcodeOf(symbol).empty());
}

std::vector<llvm::StringRef> symbolsOfBuiltin(llvm::StringRef name) {
  const builtins::Archive archive = builtins::embeddedArchive();
  const auto symbolOf = [&](const builtins::Archive::Entry& entry) { return archive.read(entry.symbol); };
  const std::string start = ("_Z" + llvm::Twine(name.size()) + name).str();
  const auto entries = archive.entries();
  std::vector<llvm::StringRef> symbols;
  for (auto entry = std::ranges::lower_bound(entries, start, {}, symbolOf);
       entry != entries.end() && symbolOf(*entry).starts_with(start); ++entry)
    symbols.emplace_back(symbolOf(*entry));
  return symbols;
}

llvm::Type* resultTypeOfBuiltin(llvm::StringRef symbol, llvm::LLVMContext& context) {
  return llvm::cantFail(llvm::getLazyBitcodeModule({bitcodeOf(symbol), "built-ins"}, context))
      ->getFunction(symbol)
      ->getReturnType();
}

llvm::Error linkBuiltins(llvm::Module& module, bool withGpuSampler) {
  auto requests = missingDefinitions(module);
  if (requests.empty()) return llvm::Error::success();

  llvm::IRMover mover(module);
  for (; !requests.empty(); requests = missingDefinitions(module)) {
    for (const auto& [start, request] : requests)
      if (llvm::Error error = fulfil(request, mover)) return error;
    if (!withGpuSampler) ruleOutGpuSampler(module);
  }

  for (llvm::GlobalValue& value : module.global_values())
    if (!bitcodeOf(value.getName()).empty()) value.setLinkage(llvm::GlobalValue::InternalLinkage);
  return llvm::Error::success();
}

}  // namespace weft::compiler
