#include "devices/cpu/frontend/call_graph.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "devices/cpu/passes/address_spaces.hpp"

namespace weft::cpu {
namespace {

constexpr llvm::StringLiteral kSynchronizing[] = {"barrier", "async_work_group_copy", "async_work_group_strided_copy",
                                                  "wait_group_events"};
constexpr llvm::StringLiteral kGroupQueries[] = {"get_local_id", "get_local_size", "get_group_id", "get_num_groups"};

// "barrier" for _Z7barrierj.
llvm::StringRef unmangledName(llvm::StringRef symbol) {
  size_t length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return symbol;
  return symbol.take_front(length);
}

FunctionSummary summarizeBuiltin(const llvm::Function& builtin) {
  const llvm::StringRef name = unmangledName(builtin.getName());
  FunctionSummary summary;
  summary.synchronizes = llvm::is_contained(kSynchronizing, name);
  // An asynchronous copy is shared out by local id.
  summary.observesGroups = llvm::is_contained(kGroupQueries, name) || name.starts_with("async_work_group");
  summary.printsOutput = name == "printf";
  return summary;
}

void noteLocalVariables(const llvm::Value& value, FunctionSummary& summary) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
    if (variable->getAddressSpace() == kLocalSpace) summary.localVariables.insert(variable);
  } else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(value)) {
    for (const llvm::Value* operand : llvm::cast<llvm::User>(value).operands()) noteLocalVariables(*operand, summary);
  }
}

void addCallee(FunctionSummary& caller, const FunctionSummary& callee) {
  caller.localVariables.insert_range(callee.localVariables);
  caller.privateBytes = std::max(caller.privateBytes, callee.privateBytes);
  caller.instructions = llvm::SaturatingAdd(caller.instructions, callee.instructions);
  caller.synchronizes |= callee.synchronizes;
  caller.observesGroups |= callee.observesGroups;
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
  FunctionSummary summary = function.isDeclaration() ? summarizeBuiltin(function) : FunctionSummary{};
  uint64_t frameBytes = 0;
  for (const llvm::Instruction& inst : llvm::instructions(function)) {
    summary.instructions = llvm::SaturatingAdd<uint64_t>(summary.instructions, 1);
    for (const llvm::Value* operand : inst.operands()) noteLocalVariables(*operand, summary);
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&inst))
      if (const std::optional<llvm::TypeSize> bytes = variable->getAllocationSize(function.getDataLayout()))
        frameBytes = llvm::SaturatingAdd(frameBytes, bytes->getFixedValue());

    const auto* call = llvm::dyn_cast<llvm::CallBase>(&inst);
    const llvm::Function* callee = call ? calleeOf(*call) : nullptr;
    if (!callee) continue;
    summarize(*callee);
    if (const auto done = summaries_.find(callee); done != summaries_.end())
      addCallee(summary, done->second);
    else
      recursiveCalls_.push_back(call);
  }
  summary.privateBytes = llvm::SaturatingAdd(summary.privateBytes, frameBytes);
  summaries_[&function] = std::move(summary);
}

}  // namespace weft::cpu
