#include "compiler/analysis/reached_globals.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

using namespace llvm;

void addReachedGlobals(Function& start, ReachedGlobals& reached, function_ref<bool(const Constant&)> goesOn) {
  const auto addOperands = [&](User& user) {
    for (Value* operand : user.operands())
      if (auto* constant = dyn_cast<Constant>(operand); constant && !isa<ConstantData>(constant))
        reached.insert(constant);
  };
  size_t next = reached.size();
  for (reached.insert(&start); next < reached.size(); ++next) {
    if (goesOn && !goesOn(*reached[next])) return;
    if (auto* function = dyn_cast<Function>(reached[next])) {
      if (Error error = function->materialize()) reportFatalInternalError(std::move(error));
      for_each(instructions(function), addOperands);
    } else {
      addOperands(*reached[next]);  // a variable's operand is its initializer
    }
  }
}

}  // namespace weft::compiler
