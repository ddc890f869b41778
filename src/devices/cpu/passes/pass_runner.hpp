// Runs Weft's steps and the few LLVM passes that it borrows, and checks the IR between them on request.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Analysis.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string>

namespace llvm {
class AAResults;
class Function;
class Module;
class TargetMachine;
template <class IRUnit, class... Extra>
class AnalysisManager;
}  // namespace llvm

namespace weft::cpu {

enum class StockPass {
  Sroa,
  EarlyCse,
  SimplifyCfg,
  InstSimplify,
  InstCombine,
  RotateAndHoist,
  Hoist,
  Sink,
  DeadCode,
  Scalarize,
  LowerSwitch,
  FixIrreducible,
  CanonicalLoops,
  VectorizeLoops,
};

class PassRunner {
 public:
  PassRunner(llvm::TargetMachine& target, bool verifyEachPass);
  ~PassRunner();

  void run(llvm::Function& function, std::initializer_list<StockPass> passes);
  // One of Weft's own steps, which may change anything in the module.
  void step(llvm::StringRef name, llvm::Module& module, llvm::function_ref<void()> body);

  llvm::AnalysisManager<llvm::Function>& analyses();
  llvm::AAResults& aliasing(llvm::Function& function);

  // The first pass that left broken IR, if any did. Nothing runs after it.
  llvm::Error takeError();

 private:
  struct Managers;

  std::unique_ptr<Managers> managers_;
  bool verifyEachPass_;
  std::string failure_;
};

}  // namespace weft::cpu
