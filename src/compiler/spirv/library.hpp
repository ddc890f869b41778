// Calls the built-in library as Clang's code does, so that all later passes see the same functions.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

#include "abi/builtins.hpp"

namespace weft::compiler::spirv {

// Neither IR nor SPIR-V gives an integer a sign, and an overload depends on it.
enum class Sign : uint8_t { Unsigned, Signed };

// As OpenCL C has it: "uchar4".
std::string openClNameOf(const llvm::Type* type, Sign sign);
// "image2d_array_depth", without the access.
std::string imageNameOf(const llvm::TargetExtType& image);
// "_rte" and so on, for an FPRoundingMode. Refuses an unknown one.
const char* roundingSuffixOf(uint32_t mode);

struct Argument {
  // A number, a vector or a handle.
  Argument(llvm::Value* value, Sign sign = Sign::Unsigned);
  Argument(llvm::Value* value, std::string type) : value(value), type(std::move(type)) {}
  static Argument pointer(llvm::Value* address, const llvm::Type* pointee, Sign sign = Sign::Unsigned);

  llvm::Value* value;
  std::string type;  // as a demangler prints it, without qualifiers
};

class Library {
 public:
  Library(llvm::Module& module, llvm::IRBuilder<>& builder) : module_(module), builder_(builder) {}

  // Refuses arguments that no overload takes.
  llvm::CallInst* call(const llvm::Twine& name, llvm::ArrayRef<Argument> arguments);
  // For the functions that have a symbol in the table of built-ins.
  llvm::CallInst* call(const BuiltinInfo& builtin, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);

 private:
  struct Overload {
    llvm::StringRef symbol;
    llvm::Type* result = nullptr;  // until it is first called
  };

  llvm::StringMap<Overload>& overloadsOf(llvm::StringRef name);
  llvm::CallInst* emit(const BuiltinInfo& builtin, llvm::StringRef symbol, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments);

  llvm::Module& module_;
  llvm::IRBuilder<>& builder_;
  llvm::StringMap<llvm::StringMap<Overload>> overloads_;  // by name, and by the parameters' types
};

}  // namespace weft::compiler::spirv
