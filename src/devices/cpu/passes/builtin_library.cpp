#include "devices/cpu/passes/builtin_library.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>

#include <string>
#include <vector>

#include "runtime/builtins/archive.hpp"

namespace weft::cpu {
namespace {

constexpr llvm::StringLiteral kLoweredByCompiler[] = {
    "_Z12get_work_dimv",
    "_Z15get_global_sizej",
    "_Z13get_global_idj",
    "_Z14get_local_sizej",
    "_Z12get_local_idj",
    "_Z14get_num_groupsj",
    "_Z12get_group_idj",
    "_Z17get_global_offsetj",
    "_Z7barrierj",
    "_Z9mem_fencej",
    "_Z14read_mem_fencej",
    "_Z15write_mem_fencej",
    "__translate_sampler_initializer",
};

llvm::StringRef bitcodeOf(llvm::StringRef symbol) { return builtins::embeddedArchive().find(symbol); }

// A program may define a function under a built-in's name. Its own calls keep it; the library's must not get it.
void moveUserDefinitionsAside(llvm::Module& module) {
  for (llvm::GlobalValue& value : module.global_values()) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    if (value.isDeclaration() || (function && function->getCallingConv() == llvm::CallingConv::SPIR_KERNEL)) continue;
    const llvm::StringRef name = value.getName();
    if (name.starts_with("__weft_") || llvm::is_contained(kLoweredByCompiler, name) || !bitcodeOf(name).empty())
      value.setName(name.str() + ".user");
  }
}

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

bool isBuiltin(llvm::StringRef symbol) {
  return symbol == "printf" || llvm::is_contained(kLoweredByCompiler, symbol) ||
         (symbol.starts_with("_Z") && !bitcodeOf(symbol).empty());
}

llvm::Error linkBuiltins(llvm::Module& module) {
  moveUserDefinitionsAside(module);
  auto requests = missingDefinitions(module);
  if (requests.empty()) return llvm::Error::success();

  llvm::IRMover mover(module);
  for (; !requests.empty(); requests = missingDefinitions(module))
    for (const auto& [start, request] : requests)
      if (llvm::Error error = fulfil(request, mover)) return error;

  for (llvm::GlobalValue& value : module.global_values())
    if (!bitcodeOf(value.getName()).empty()) value.setLinkage(llvm::GlobalValue::InternalLinkage);
  return llvm::Error::success();
}

llvm::StringRef unmangledName(llvm::StringRef symbol) {
  size_t length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return symbol;
  return symbol.take_front(length);
}

}  // namespace weft::cpu
