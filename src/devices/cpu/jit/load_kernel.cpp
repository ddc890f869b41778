#include "devices/cpu/jit/load_kernel.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace weft::cpu {
namespace {

using Constants = llvm::SmallSetVector<llvm::Constant*, 32>;

void addOperands(llvm::User& user, Constants& reached) {
  for (llvm::Value* operand : user.operands())
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand); constant && !llvm::isa<llvm::ConstantData>(constant))
      reached.insert(constant);
}

llvm::Error readReachable(Constants& reached) {
  for (size_t next = 0; next < reached.size(); ++next) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(reached[next])) {
      if (llvm::Error error = function->materialize()) return error;
      for (llvm::Instruction& inst : llvm::instructions(*function)) addOperands(inst, reached);
    } else {
      addOperands(*reached[next], reached);  // a variable's operand is its initializer
    }
  }
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<std::unique_ptr<llvm::Module>> loadKernel(std::string_view bitcode, llvm::StringRef name,
                                                         llvm::LLVMContext& context) {
  auto module = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, name), context);
  if (!module) return module.takeError();
  llvm::Function* kernel = (*module)->getFunction(name);
  if (!kernel) return llvm::createStringError("the program has no such kernel");
  Constants reached;
  reached.insert(kernel);
  if (llvm::Error error = readReachable(reached)) return error;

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

}  // namespace weft::cpu
