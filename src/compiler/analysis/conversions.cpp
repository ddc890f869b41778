#include "compiler/analysis/conversions.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/builtin_calls.hpp"

namespace weft::compiler {

using namespace llvm;

std::optional<OpenConversion> openConversionOf(const Instruction& instruction) {
  if (isa<FPToSIInst, FPToUIInst>(instruction)) return OpenConversion{isa<FPToSIInst>(instruction), true};
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      call && is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID()))
    return OpenConversion{call->getIntrinsicID() == Intrinsic::fptosi_sat, true};
  const StringRef name = builtinName(instruction);
  if (!name.starts_with("convert_") || name.contains("_sat") || !instruction.getType()->isIntOrIntVectorTy() ||
      !instruction.getOperand(0)->getType()->isFPOrFPVectorTy())
    return std::nullopt;
  return OpenConversion{!name.starts_with("convert_u"), false,
                        StringSwitch<Intrinsic::ID>(name)
                            .EndsWith("_rte", Intrinsic::roundeven)
                            .EndsWith("_rtp", Intrinsic::ceil)
                            .EndsWith("_rtn", Intrinsic::floor)
                            .Default(Intrinsic::trunc)};
}

}  // namespace weft::compiler
