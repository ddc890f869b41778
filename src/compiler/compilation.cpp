#include "compiler/compilation.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/pass_table.hpp"
#include "compiler/passes/inline_calls.hpp"
#include "compiler/target/target.hpp"
#include "compiler/width.hpp"
#include "support/assert.hpp"

namespace weft::compiler {

using namespace llvm;

constexpr unsigned kTallTileRows = 16;

Compilation::Compilation(Module& module, const VariantRequest& request, TargetMachine& machine)
    : module(module), request(request), machine(machine), analyses(machine) {
  traits.lanes = request.key.lanes;
  chooseWidthByRequest(request, traits);
}

void Compilation::runOn(Function* function, ArrayRef<StringRef> passes) {
  for (const StringRef name : passes) {
    if (const Pass* pass = findPass(name)) {
      WEFT_ASSERT(function || pass->onModule);
      pass->onModule ? pass->onModule(*this) : pass->onFunction(*this, *function);
      analyses.forget();
      if (request.verifiesEachPass) verify(name);
      continue;
    }
    WEFT_ASSERT(function);
    if (!runStockPass(name, *function, analyses)) require(createStringError("there is no pass " + name));
    if (request.verifiesEachPass && verifyFunction(*function)) verify(name);
  }
}

void Compilation::verify(StringRef lastPass) const {
  std::string problems;
  raw_string_ostream out(problems);
  if (verifyModule(module, &out))
    require(createStringError("Weft's compiler made invalid IR: " + problems + "after " + lastPass));
}

VectorTarget Compilation::vectorTarget() const {
  const VariantKey& key = request.key;
  VectorTarget target{traits.width, key.lanes, {key.offsetBits, key.slack}};
  target.walksTallTiles =
      key.lanes == LaneLayout{0, true} && key.localSize[1] >= kTallTileRows && takes(key.hasLargeArgument);
  describeCpu(machine, target);
  return target;
}

void require(Error error) {
  if (!error) return;
  const auto kind = error.isA<TooLarge>() ? CompilerFailure::TooLarge : CompilerFailure::Internal;
  throw CompilerFailure{kind, toString(std::move(error))};
}

}  // namespace weft::compiler
