#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include "abi/requests.hpp"
#include "compiler/analysis/waiting_loops.hpp"
#include "compiler/passes/stock_passes.hpp"
#include "compiler/target/vector_target.hpp"
#include "compiler/vectorizer/row_loops.hpp"

namespace llvm {
class DISubprogram;
}

namespace weft::compiler {

// One variant on its way through the passes: the module, and what one pass leaves for another.
struct Compilation {
  Compilation(llvm::Module& module, const VariantRequest& request, llvm::TargetMachine& machine);

  // Runs passes by name: Weft's own, of pass_table.cpp, or those of stock_passes.cpp. Throws a CompilerFailure.
  void run(llvm::ArrayRef<llvm::StringRef> passes) { runOn(entry, passes); }
  void runOn(llvm::Function* function, llvm::ArrayRef<llvm::StringRef> passes);
  // Throws a CompilerFailure if the module is not valid.
  void verify(llvm::StringRef lastPass) const;

  VectorTarget vectorTarget() const;
  bool wantsOtherLanes() const { return traits.lanes != request.key.lanes; }
  // Whether to make a transformation that is right, and that the cost model expects to pay or not.
  bool takes(bool pays) const { return request.tuning == Tuning::ByCost ? pays : request.tuning == Tuning::Always; }

  llvm::Module& module;
  const VariantRequest& request;
  llvm::TargetMachine& machine;
  Analyses analyses;

  llvm::Function* entry = nullptr;
  VariantTraits traits;  // only width.cpp sets its width
  WaitingLoops waitingLoops;
  llvm::StringRef checksNeedScalar;  // why, if they do
  RowLoops rowLoops;
  llvm::DISubprogram* kernelDescription = nullptr;
  bool unrolled = false;  // by the last weft-unroll-loops
  bool streamsStores = false;
};

// Throws a CompilerFailure if there is an error.
void require(llvm::Error error);

}  // namespace weft::compiler
