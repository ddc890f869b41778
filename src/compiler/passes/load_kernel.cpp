#include "compiler/passes/load_kernel.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>

#include "compiler/analysis/reached_globals.hpp"

namespace weft::compiler {

llvm::Expected<std::unique_ptr<llvm::Module>> loadKernel(std::string_view bitcode, llvm::StringRef name,
                                                         llvm::LLVMContext& context) {
  auto module = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, name), context);
  if (!module) return module.takeError();
  llvm::Function* kernel = (*module)->getFunction(name);
  if (!kernel) return llvm::createStringError("the program has no such kernel");
  ReachedGlobals reached;
  addReachedGlobals(*kernel, reached);
  llvm::SmallVector<llvm::GlobalObject*> unreached;
  for (llvm::GlobalObject& object : (*module)->global_objects())
    if (!reached.contains(&object)) unreached.push_back(&object);
  for (llvm::GlobalObject* object : unreached) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(object))
      function->deleteBody();
    else
      llvm::cast<llvm::GlobalVariable>(object)->setInitializer(llvm::PoisonValue::get(object->getValueType()));
  }
  // Nothing is left to read, but the reader must finish before any of its values goes.
  if (llvm::Error error = (*module)->materializeAll()) return error;
  for (llvm::GlobalObject* object : unreached) {
    object->removeDeadConstantUsers();
    object->eraseFromParent();
  }
  return module;
}

}  // namespace weft::compiler
