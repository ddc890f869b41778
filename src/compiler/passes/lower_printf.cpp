#include "compiler/passes/lower_printf.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/address_spaces.hpp"
#include "abi/builtins.hpp"
#include "abi/printf_abi.hpp"

namespace weft::compiler {
namespace {

PrintfArgument describe(const llvm::CallInst& call, unsigned index) {
  llvm::Type* type = call.getArgOperand(index)->getType();
  if (type->isPointerTy() && !call.isByValArgument(index)) return {PrintfArgument::kPointer, 1, 64};

  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const unsigned components = vector ? vector->getNumElements() : 1;
  const unsigned bits = type->getScalarSizeInBits();
  if (bits == 0 || bits > 64 || components > 16) return {PrintfArgument::kOther, 0, 0};
  return {type->isFPOrFPVectorTy() ? PrintfArgument::kReal : PrintfArgument::kInteger, static_cast<uint8_t>(components),
          static_cast<uint8_t>(bits)};
}

unsigned wordsOf(const llvm::CallInst& call) {
  unsigned words = 0;
  for (unsigned index = 1; index < call.arg_size(); ++index) words += describe(call, index).components;
  return words;
}

llvm::Value* toWord(llvm::IRBuilder<>& builder, llvm::Value* value) {
  llvm::Type* word = builder.getInt64Ty();
  if (value->getType()->isPointerTy()) return builder.CreatePtrToInt(value, word);
  if (value->getType()->isIntegerTy()) return builder.CreateZExt(value, word);
  return builder.CreateBitCast(builder.CreateFPExt(value, builder.getDoubleTy()), word);
}

llvm::GlobalVariable* tableOf(llvm::Module& module, llvm::ArrayRef<PrintfArgument> arguments) {
  const llvm::ArrayRef bytes(reinterpret_cast<const uint8_t*>(arguments.data()),
                             arguments.size() * sizeof(PrintfArgument));
  llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), bytes);
  return new llvm::GlobalVariable(module, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents,
                                  "printf.arguments", nullptr, llvm::GlobalValue::NotThreadLocal, kConstantSpace);
}

void lowerCall(llvm::CallInst& call, llvm::Value* words) {
  llvm::Module& module = *call.getModule();
  llvm::IRBuilder<> builder(&call);
  llvm::SmallVector<PrintfArgument> arguments;
  unsigned nextWord = 0;
  for (unsigned index = 1; index < call.arg_size(); ++index) {
    llvm::Value* value = call.getArgOperand(index);
    arguments.push_back(describe(call, index));
    for (unsigned component = 0; component < arguments.back().components; ++component) {
      llvm::Value* scalar = value->getType()->isVectorTy() ? builder.CreateExtractElement(value, component) : value;
      llvm::Value* slot = builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), words, nextWord++);
      builder.CreateStore(toWord(builder, scalar), slot);
    }
  }
  arguments.push_back({PrintfArgument::kEnd, 0, 0});

  llvm::Type* pointer = builder.getPtrTy();
  llvm::Type* constantPointer = builder.getPtrTy(kConstantSpace);
  const auto noUnwind =
      llvm::AttributeList::get(module.getContext(), llvm::AttributeList::FunctionIndex, {llvm::Attribute::NoUnwind});
  llvm::Value* output = builder.CreateCall(module.getOrInsertFunction(kPrintfBufferSymbol, noUnwind, pointer));
  const llvm::FunctionCallee print = module.getOrInsertFunction(kPrintfSymbol, noUnwind, builder.getInt32Ty(), pointer,
                                                                constantPointer, constantPointer, pointer);
  llvm::Value* format = builder.CreatePointerBitCastOrAddrSpaceCast(call.getArgOperand(0), constantPointer);
  call.replaceAllUsesWith(builder.CreateCall(print, {output, format, tableOf(module, arguments), words}));
  call.eraseFromParent();
}

}  // namespace

void lowerPrintf(llvm::Module& module) {
  llvm::Function* variadic = module.getFunction(symbolOf(Builtin::Printf));
  if (!variadic || !variadic->isDeclaration()) return;

  llvm::MapVector<llvm::Function*, llvm::SmallVector<llvm::CallInst*>> callsByFunction;
  for (llvm::User* user : variadic->users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call && call->getType()->isIntegerTy(32) && call->arg_size() > 0 &&
        call->getArgOperand(0)->getType()->isPointerTy())
      callsByFunction[call->getFunction()].push_back(call);
  }

  // A function's calls share one array, as every work-item of a vector gets a copy of it.
  for (auto& [function, calls] : callsByFunction) {
    unsigned mostWords = 1;
    for (const llvm::CallInst* call : calls) mostWords = std::max(mostWords, wordsOf(*call));
    llvm::IRBuilder<> entry(&function->getEntryBlock(), function->getEntryBlock().begin());
    llvm::Value* words = entry.CreateAlloca(llvm::ArrayType::get(entry.getInt64Ty(), mostWords));
    for (llvm::CallInst* call : calls) lowerCall(*call, words);
  }
  if (variadic->use_empty()) variadic->eraseFromParent();
}

}  // namespace weft::compiler
