#include "compiler/frontend/call_graph.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "abi/address_spaces.hpp"
#include "abi/kernel_info.hpp"
#include "abi/program_limits.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/ordering.hpp"

namespace weft::compiler {
namespace {

// Only variables this large count once for each inlined call. The optimiser removes many smaller ones, so counting
// those would refuse groups that fit.
constexpr uint64_t kLargeVariableBytes = 32 << 10;

FunctionSummary summarizeBuiltin(const BuiltinInfo& builtin) {
  return {.plainInstructions = builtin.has(BuiltinInfo::kSynchronizes) ? kBarrierInstructions : 0,
          .mustBeInlined = builtin.has(BuiltinInfo::kNeedsEntry),
          .synchronizes = builtin.has(BuiltinInfo::kSynchronizes),
          .observesGroups = builtin.has(BuiltinInfo::kObservesGroups),
          .hasCollectives = builtin.has(BuiltinInfo::kUsesSubGroups),
          .printsOutput = builtin.id == Builtin::Printf};
}

void noteLocalVariables(const llvm::Value& value, FunctionSummary& summary) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
    if (variable->getAddressSpace() == kLocalSpace) summary.localVariables.insert(variable);
  } else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(value)) {
    for (const llvm::Value* operand : llvm::cast<llvm::User>(value).operands()) noteLocalVariables(*operand, summary);
  }
}

// Private memory starts at a multiple of kMaxAlignment, and an attribute may ask for more.
uint64_t bytesOf(const llvm::AllocaInst& variable) {
  const std::optional<llvm::TypeSize> bytes = variable.getAllocationSize(variable.getDataLayout());
  const uint64_t padding = std::max<uint64_t>(variable.getAlign().value(), kMaxAlignment) - kMaxAlignment;
  return bytes ? llvm::SaturatingAdd(bytes->getFixedValue(), padding) : 0;
}

void addCallee(FunctionSummary& caller, const FunctionSummary& callee) {
  caller.localVariables.insert_range(callee.localVariables);
  caller.privateBytes = std::max(caller.privateBytes, callee.privateBytes);
  caller.instructions = llvm::SaturatingAdd(caller.instructions, callee.instructions);
  if (callee.mustBeInlined)
    caller.plainInstructions = llvm::SaturatingAdd(caller.plainInstructions, callee.plainInstructions);
  caller.mustBeInlined |= callee.mustBeInlined;
  caller.arrayBytes = llvm::SaturatingAdd(caller.arrayBytes, callee.arrayBytes);
  caller.synchronizes |= callee.synchronizes;
  caller.observesGroups |= callee.observesGroups;
  caller.ordersAccesses |= callee.ordersAccesses;
  caller.hasCollectives |= callee.hasCollectives;
  caller.printsOutput |= callee.printsOutput;
}

}  // namespace

const llvm::Function* calleeOf(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

CallGraph::CallGraph(const llvm::Module& module) {
  for (const llvm::Function& function : module) summarize(function);
}

void CallGraph::summarize(const llvm::Function& function) {
  if (!entered_.insert(&function).second) return;
  FunctionSummary summary = summarizeBuiltin(builtinOf(function));
  summary.instructions = function.getInstructionCount();
  summary.plainInstructions += summary.instructions;
  uint64_t frameBytes = 0;
  for (const llvm::Instruction& inst : llvm::instructions(function)) {
    for (const llvm::Value* operand : inst.operands()) noteLocalVariables(*operand, summary);
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&inst)) {
      const bool isOverAligned = variable->getAlign() > kMaxAlignment;
      frameBytes = llvm::SaturatingAdd(frameBytes, bytesOf(*variable));
      if (bytesOf(*variable) >= kLargeVariableBytes)
        summary.arrayBytes = llvm::SaturatingAdd(summary.arrayBytes, bytesOf(*variable));
      summary.mustBeInlined |= isOverAligned;
    }

    const auto* call = llvm::dyn_cast<llvm::CallBase>(&inst);
    const llvm::Function* callee = call ? calleeOf(*call) : nullptr;
    if (!callee) continue;
    summary.ordersAccesses |= ordersAccesses(*call);
    summarize(*callee);
    if (const auto done = summaries_.find(callee); done != summaries_.end())
      addCallee(summary, done->second);
    else
      recursiveCalls_.push_back(call);
  }
  summary.privateBytes = llvm::SaturatingAdd(summary.privateBytes, frameBytes);
  summary.mustBeInlined |= !summary.localVariables.empty();
  summaries_[&function] = std::move(summary);
}

}  // namespace weft::compiler
