// What all the checks share: the tables that they fill in, and the calls that they make.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include "abi/check_abi.hpp"
#include "abi/check_kinds.hpp"
#include "abi/check_tables.hpp"

namespace llvm {
class DIGlobalVariable;
}

namespace weft::compiler {

// The operands of a report besides its site and work-item. Null stands for 0.
struct FaultOperands {
  llvm::Value* object = nullptr;
  llvm::Value* first = nullptr;
  llvm::Value* second = nullptr;
};

class CheckEmitter {
 public:
  CheckEmitter(llvm::Function& entry, const KernelInfo& kernel, check::FaultSet kinds, CheckTables& tables);

  llvm::Function& entry() const { return entry_; }
  const KernelInfo& kernel() const { return kernel_; }
  CheckTables& tables() const { return tables_; }
  bool checks(check::Fault kind) const { return kinds_.has(kind); }
  bool watches() const { return kinds_.hasAny(check::kWatchedKinds); }

  uint32_t addSite(const llvm::Instruction& at, CheckSite site = {});
  uint32_t addObject(CheckObject object);
  uint32_t frameOf(const llvm::DILocation* location);
  uint32_t frameOf(const llvm::DIGlobalVariable& variable);

  // Before all else in the entry function.
  llvm::IRBuilder<> top() const { return {&entry_.getEntryBlock(), entry_.getEntryBlock().begin()}; }
  // Room for the operands that a call takes through memory. It holds nothing from one call to the next.
  llvm::Value* staging();

  // Calls the runtime with the site, the work-item and `operands`.
  llvm::CallInst* call(llvm::IRBuilderBase& builder, llvm::StringRef symbol, llvm::Type* result, uint32_t site,
                       llvm::ArrayRef<llvm::Value*> operands = {});
  void report(llvm::IRBuilderBase& builder, llvm::Value* site, llvm::Value* problem, const FaultOperands& operands);
  // Leaves the builder before the same instruction as it was, which is then in another block.
  void reportIf(llvm::IRBuilderBase& builder, llvm::Value* condition, Problem problem, uint32_t site,
                const FaultOperands& operands = {});

 private:
  llvm::Value* workItem();
  llvm::Value* watcher();

  llvm::Function& entry_;
  const KernelInfo& kernel_;
  check::FaultSet kinds_;
  CheckTables& tables_;
  llvm::DenseMap<const llvm::DILocation*, uint32_t> frames_;
  llvm::Value* workItem_ = nullptr;
  llvm::Value* watcher_ = nullptr;
  llvm::AllocaInst* staging_ = nullptr;
};

// Moves the builder into a new block that runs, rarely, if `condition` holds.
void enterRareBranch(llvm::IRBuilderBase& builder, llvm::Value* condition);

// Whether any bit of an integer or of a vector of them is 1.
llvm::Value* anyBit(llvm::IRBuilderBase& builder, llvm::Value* bits);

}  // namespace weft::compiler
