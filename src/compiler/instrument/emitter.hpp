// What all the checks share: the tables that they fill in, and the calls that they make.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/check_abi.hpp"
#include "abi/check_kinds.hpp"
#include "abi/check_tables.hpp"
#include "compiler/instrument/frame_table.hpp"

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
  bool checksAny(check::FaultSet kinds) const { return kinds_.hasAny(kinds); }
  bool watches() const { return kinds_.hasAny(check::kWatchedKinds); }

  uint32_t addSite(const llvm::Instruction& at, CheckSite site = {});
  uint32_t addObject(CheckObject object);
  uint32_t frameOf(const llvm::DILocation* location) { return frames_.of(location); }
  uint32_t frameOf(const llvm::DIGlobalVariable& variable) { return frames_.of(variable); }

  // Before all else in the entry function.
  llvm::IRBuilder<> top() const { return {&entry_.getEntryBlock(), entry_.getEntryBlock().begin()}; }
  // Room for the operands that a call takes through memory. It holds nothing from one call to the next.
  llvm::Value* staging();

  // Calls the runtime with the site, the work-item and `operands`.
  llvm::CallInst* call(llvm::IRBuilderBase& builder, llvm::StringRef symbol, llvm::Type* result, uint32_t site,
                       llvm::ArrayRef<llvm::Value*> operands = {});
  // The same, once for all the work-items of a vector. Each operand is an i64.
  void callForGang(llvm::IRBuilderBase& builder, llvm::StringRef symbol, uint32_t site,
                   llvm::ArrayRef<llvm::Value*> operands);
  // The start of an object's shadow, and whether the runtime wants to hear of a site in this launch.
  llvm::Value* shadowOf(uint32_t object);
  llvm::Value* isWatched(llvm::IRBuilderBase& builder, uint32_t site);
  llvm::Value* workItem();
  // Once all sites and objects have been added.
  void finish();

  void report(llvm::IRBuilderBase& builder, llvm::Value* site, llvm::Value* problem, const FaultOperands& operands);
  // Leaves the builder before the same instruction as it was, which is then in another block.
  void reportIf(llvm::IRBuilderBase& builder, llvm::Value* condition, Problem problem, uint32_t site,
                const FaultOperands& operands = {});

 private:
  // Calls a function of the runtime whose result holds for the whole call of the entry.
  llvm::CallInst* ask(llvm::CallInst*& answer, llvm::StringRef symbol, llvm::Type* type);
  llvm::Value* watcher();

  llvm::Function& entry_;
  const KernelInfo& kernel_;
  check::FaultSet kinds_;
  CheckTables& tables_;
  FrameTable frames_;
  llvm::Value* workItem_ = nullptr;
  llvm::CallInst* watcher_ = nullptr;
  llvm::CallInst* shadows_ = nullptr;
  llvm::CallInst* watchedSites_ = nullptr;
  llvm::DenseMap<uint32_t, llvm::Value*> shadowStarts_;
  llvm::AllocaInst* staging_ = nullptr;
};

// Moves the builder into a new block that runs, rarely, if `condition` holds.
void enterRareBranch(llvm::IRBuilderBase& builder, llvm::Value* condition);

// Runs `body` in such a block, and leaves the builder where it was. Returns its value, or else `otherwise`.
llvm::Value* rarely(llvm::IRBuilderBase& builder, llvm::Value* condition, llvm::function_ref<llvm::Value*()> body,
                    llvm::Value* otherwise = nullptr);

// Whether any bit of an integer or of a vector of them is 1.
llvm::Value* anyBit(llvm::IRBuilderBase& builder, llvm::Value* bits);

// Shuffles two vectors of integers as `shuffle` does its operands, but with 0 where its mask is undefined. Clang leaves
// undefined the components that nothing will look at, such as the fourth of a 3-vector.
llvm::Value* shuffleAlike(llvm::IRBuilderBase& builder, const llvm::ShuffleVectorInst& shuffle, llvm::Value* first,
                          llvm::Value* second);

}  // namespace weft::compiler
