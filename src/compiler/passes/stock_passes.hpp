// The few passes and analyses that Weft borrows from LLVM.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class AAResults;
class Function;
class TargetMachine;
template <class IRUnit, class... Extra>
class AnalysisManager;
}  // namespace llvm

namespace weft::compiler {

class Analyses {
 public:
  explicit Analyses(llvm::TargetMachine& target);
  ~Analyses();

  llvm::AnalysisManager<llvm::Function>& manager();
  llvm::AAResults& aliasing(llvm::Function& function);
  void forget();

 private:
  struct Managers;
  std::unique_ptr<Managers> managers_;
};

// Runs a pass by the name that LLVM's `opt` has for it. Returns false if Weft borrows no such pass.
bool runStockPass(llvm::StringRef name, llvm::Function& function, Analyses& analyses);

}  // namespace weft::compiler
