#include "compiler/passes/switch_tables.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

#include "abi/address_spaces.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// A range is a run of consecutive values with one destination. Fewer are faster to compare with than to look up.
constexpr size_t kMinRanges = 6;
// Each hole between two cases takes a row.
constexpr uint64_t kMaxGap = 64;
// Each table has a row for every case, so their number must be bounded.
constexpr size_t kMaxTables = 16;

struct Case {
  ConstantInt* value;
  BasicBlock* arm;
};

bool fitsTable(const Value& value) {
  const Type* element = value.getType()->getScalarType();
  if (!isa<ConstantData, ConstantVector>(value)) return false;
  return element->isFloatingPointTy() || value.getType()->isIntegerTy(1) ||
         (element->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, element->getIntegerBitWidth()));
}

// A divisor and an index into a private array or a short vector are worth far more as constants.
bool mayComeFromTable(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  if (!fitsTable(*use) || !canReplaceOperandWithVariable(user, use.getOperandNo())) return false;
  if (const auto* address = dyn_cast<GetElementPtrInst>(user)) return address->getAddressSpace() != kPrivateSpace;
  return !user->isIntDivRem() && !isa<ExtractElementInst, InsertElementInst, MemIntrinsic>(user);
}

// Whether the arm is straight code, of which one copy can do the work of several.
bool isSimple(const BasicBlock& arm) {
  return arm.getSingleSuccessor() && isa<BranchInst>(arm.getTerminator()) &&
         none_of(arm, [](const Instruction& instruction) {
           return isa<AllocaInst>(instruction) || (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction));
         });
}

// The operands of a simple arm's instructions, and then what it hands to the phis of its successor.
SmallVector<Use*> inputsOf(BasicBlock& arm) {
  SmallVector<Use*> inputs;
  for (Instruction& instruction : arm) append_range(inputs, make_pointer_range(instruction.operands()));
  for (PHINode& phi : arm.getSingleSuccessor()->phis())
    inputs.push_back(&phi.getOperandUse(phi.getBasicBlockIndex(&arm)));
  return inputs;
}

// Equal for simple arms that have the same opcodes and inputs, but for the constants that a table may hold.
using Outline = std::vector<std::pair<const void*, unsigned>>;

Outline outlineOf(BasicBlock& arm) {
  Outline outline;
  DenseMap<const Value*, unsigned> positions;
  for (const Instruction& instruction : arm) {
    outline.emplace_back(instruction.getType(), instruction.getOpcode());
    positions[&instruction] = outline.size();
  }
  for (const Use* input : inputsOf(arm)) {
    const unsigned position = positions.lookup(input->get());
    if (position != 0 || mayComeFromTable(*input))
      outline.emplace_back(input->get()->getType(), position);
    else
      outline.emplace_back(input->get(), 0);
  }
  return outline;
}

bool haveSameOperations(const BasicBlock& a, const BasicBlock& b) {
  return std::ranges::equal(a, b, [](const Instruction& x, const Instruction& y) { return x.isSameOperationAs(&y); });
}

// The largest set of the sorted cases that has no wide gap.
ArrayRef<Case> largestCluster(ArrayRef<Case> cases) {
  ArrayRef<Case> largest;
  for (size_t first = 0, end = 1; end <= cases.size(); ++end) {
    if (end < cases.size() && (cases[end].value->getValue() - cases[end - 1].value->getValue()).ule(kMaxGap)) continue;
    if (end - first > largest.size()) largest = cases.slice(first, end - first);
    first = end;
  }
  return largest;
}

// Afterwards each successor has no phi and no other predecessor.
void giveEachArmItsOwnBlock(SwitchInst& choice) {
  for (BasicBlock* arm : SetVector<BasicBlock*>(from_range, successors(&choice)))
    if (!arm->getUniquePredecessor() || !arm->phis().empty()) SplitBlockPredecessors(arm, choice.getParent(), ".case");
}

// Turns one cluster of a switch's cases into tables. They have a row for each value from the cluster's first to its
// last, and one more for all other values.
class Tabulator {
 public:
  Tabulator(SwitchInst& choice, ArrayRef<Case> cluster) : choice_(choice), cluster_(cluster), builder_(&choice) {}

  // Returns the switch that is left with the other cases, if there are any.
  SwitchInst* run() {
    SwitchInst* others = splitOffOtherCases();
    // A default that is never taken may as well be one of the cases.
    arms_.assign(rowOf(cluster_.back()) + 2,
                 choice_.defaultDestUnreachable() ? cluster_.front().arm : choice_.getDefaultDest());
    for (const Case& each : cluster_) arms_[rowOf(each)] = each.arm;
    for (const Family& family : findFamilies()) merge(family);
    dispatch();
    return others;
  }

 private:
  // Arms that differ only in constants.
  struct Family {
    SetVector<BasicBlock*> arms;
    size_t ranges = 0;
  };

  size_t rowOf(const Case& each) const {
    return (each.value->getValue() - cluster_.front().value->getValue()).getZExtValue();
  }
  bool startsRange(size_t row) const { return row == 0 || arms_[row] != arms_[row - 1]; }
  size_t countRanges() const {
    return count_if(seq(arms_.size()), [&](size_t row) { return startsRange(row); });
  }

  SwitchInst* splitOffOtherCases() {
    if (cluster_.size() == choice_.getNumCases()) return nullptr;
    BasicBlock* block = BasicBlock::Create(choice_.getContext(), "other.cases", choice_.getFunction());
    SwitchInst* others = IRBuilder<>(block).CreateSwitch(choice_.getCondition(), choice_.getDefaultDest());
    for (auto each = choice_.case_begin(); each != choice_.case_end();) {
      const APInt& value = each->getCaseValue()->getValue();
      if (value.sge(cluster_.front().value->getValue()) && value.sle(cluster_.back().value->getValue())) {
        ++each;
        continue;
      }
      others->addCase(each->getCaseValue(), each->getCaseSuccessor());
      each = choice_.removeCase(each);
    }
    choice_.setDefaultDest(block);
    return others;
  }

  std::vector<Family> findFamilies() const {
    MapVector<BasicBlock*, size_t> rangesOfArm;
    for (const size_t row : seq(arms_.size())) rangesOfArm[arms_[row]] += startsRange(row);
    MapVector<Outline, Family, std::map<Outline, unsigned>> families;
    for (const auto& [arm, ranges] : rangesOfArm) {
      if (!isSimple(*arm)) continue;
      Family& family = families[outlineOf(*arm)];
      if (!family.arms.empty() && !haveSameOperations(*family.arms.front(), *arm)) continue;
      family.arms.insert(arm);
      family.ranges += ranges;
    }
    const size_t leastRanges = std::max(kMinRanges, rangesOfArm.size() / kMaxTables);
    std::vector<Family> large;
    for (const auto& [outline, family] : families)
      if (family.arms.size() > 1 && family.ranges >= leastRanges) large.push_back(family);
    return large;
  }

  // The row for the switch's value. It is computed before the switch, so every arm may use it.
  Value* row() {
    if (row_) return row_;
    IRBuilder<> builder(&choice_);
    Value* offset = builder.CreateSub(choice_.getCondition(), cluster_.front().value);
    if (offset->getType()->getIntegerBitWidth() < 32) offset = builder.CreateZExt(offset, builder.getInt32Ty());
    Value* last = ConstantInt::get(offset->getType(), arms_.size() - 1);
    return row_ = builder.CreateZExtOrTrunc(builder.CreateBinaryIntrinsic(Intrinsic::umin, offset, last),
                                            builder.getInt64Ty(), "row");
  }

  // The address of the switch's row in a new table.
  Value* addTable(ArrayRef<Constant*> rows) {
    auto* type = ArrayType::get(rows.front()->getType(), rows.size());
    auto* table = new GlobalVariable(*choice_.getModule(), type, /*isConstant=*/true, GlobalValue::PrivateLinkage,
                                     ConstantArray::get(type, rows), "switch.table", nullptr,
                                     GlobalValue::NotThreadLocal, kConstantSpace);
    return builder_.CreateInBoundsGEP(type->getElementType(), table, row());
  }

  // A bool takes a byte in memory.
  Constant* asStored(Value* constant) {
    return cast<Constant>(constant->getType()->isIntegerTy(1) ? builder_.CreateZExt(constant, builder_.getInt8Ty())
                                                              : constant);
  }

  // A copy of the first arm that promises no more than any of them does.
  static BasicBlock* copyOfArms(ArrayRef<BasicBlock*> arms) {
    ValueToValueMapTy copies;
    BasicBlock* copy = CloneBasicBlock(arms.front(), copies, ".all", arms.front()->getParent());
    remapInstructionsInBlocks(copy, copies);
    for (PHINode& phi : copy->getSingleSuccessor()->phis()) {
      Value* value = phi.getIncomingValueForBlock(arms.front());
      phi.addIncoming(copies.count(value) != 0 ? &*copies[value] : value, copy);
    }
    for (Instruction& instruction : *copy) instruction.dropUnknownNonDebugMetadata();
    for (BasicBlock* arm : arms)
      for (auto [shared, own] : zip_equal(*copy, *arm)) shared.andIRFlags(&own);
    return copy;
  }

  void merge(const Family& family) {
    BasicBlock* shared = copyOfArms(family.arms.getArrayRef());
    const SmallVector<Use*> inputs = inputsOf(*shared);
    DenseMap<BasicBlock*, SmallVector<Use*>> inputsOfArm;
    for (BasicBlock* arm : family.arms) inputsOfArm[arm] = inputsOf(*arm);
    SmallVector<size_t> columns;
    for (const size_t index : seq(inputs.size())) {
      const auto differs = [&](BasicBlock* arm) { return inputsOfArm[arm][index]->get() != inputs[index]->get(); };
      if (mayComeFromTable(*inputs[index]) && any_of(family.arms, differs)) columns.push_back(index);
    }

    // A case's constants lie side by side, so that one load can fetch several.
    SmallVector<Constant*> rows;
    for (BasicBlock*& arm : arms_) {
      const bool isMember = family.arms.contains(arm);
      SmallVector<Constant*> fields;
      for (const size_t index : columns)
        fields.push_back(asStored((isMember ? inputsOfArm[arm] : inputs)[index]->get()));
      rows.push_back(ConstantStruct::getAnon(choice_.getContext(), fields));
      if (isMember) arm = shared;
    }
    if (columns.empty()) return;
    builder_.SetInsertPoint(shared->begin());
    Type* rowType = rows.front()->getType();
    Value* address = addTable(rows);
    for (const auto [field, index] : enumerate(columns)) {
      Value* stored =
          builder_.CreateLoad(rowType->getStructElementType(field), builder_.CreateStructGEP(rowType, address, field));
      inputs[index]->set(builder_.CreateTrunc(stored, inputs[index]->get()->getType()));
    }
  }

  // Sends each value to its row's arm. Where many ranges share few arms, the arm's number is looked up too.
  void dispatch() {
    MapVector<BasicBlock*, ConstantInt*> numbers;
    for (BasicBlock* arm : arms_) numbers.insert({arm, builder_.getInt32(numbers.size())});
    builder_.SetInsertPoint(&choice_);
    if (const size_t ranges = countRanges(); ranges >= kMinRanges && ranges > 2 * numbers.size()) {
      const auto rows = map_to_vector(arms_, [&](BasicBlock* arm) -> Constant* { return numbers[arm]; });
      SwitchInst* byNumber =
          builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), addTable(rows)), arms_.back());
      for (const auto& [arm, number] : numbers)
        if (arm != arms_.back()) byNumber->addCase(number, arm);
      choice_.eraseFromParent();
      return;
    }
    if (!choice_.defaultDestUnreachable()) choice_.setDefaultDest(arms_.back());
    for (auto each : choice_.cases()) each.setSuccessor(arms_[rowOf({each.getCaseValue(), nullptr})]);
  }

  SwitchInst& choice_;
  ArrayRef<Case> cluster_;
  IRBuilder<> builder_;
  std::vector<BasicBlock*> arms_;  // by row
  Value* row_ = nullptr;
};

// Returns the switch that is left with the cases outside the largest cluster, if any.
SwitchInst* tabulateLargestCluster(SwitchInst& choice) {
  if (choice.getNumCases() < kMinRanges) return nullptr;
  giveEachArmItsOwnBlock(choice);
  std::vector<Case> cases;
  for (auto each : choice.cases()) cases.push_back({each.getCaseValue(), each.getCaseSuccessor()});
  sort(cases, [](const Case& a, const Case& b) { return a.value->getValue().slt(b.value->getValue()); });
  const ArrayRef<Case> cluster = largestCluster(cases);
  if (cluster.size() < std::max(kMinRanges, cases.size() / kMaxTables)) return nullptr;
  choice.setMetadata(LLVMContext::MD_prof, nullptr);  // it has a weight for each of the old cases
  return Tabulator(choice, cluster).run();
}

}  // namespace

void makeSwitchTables(Function& function) {
  SmallVector<SwitchInst*> switches;
  for (BasicBlock& block : function)
    if (auto* choice = dyn_cast<SwitchInst>(block.getTerminator())) switches.push_back(choice);
  for (SwitchInst* choice : switches)
    while (choice) choice = tabulateLargestCluster(*choice);
  if (switches.empty()) return;
  for (BasicBlock& block : function)
    if (isa<SwitchInst>(block.getTerminator())) ConstantFoldTerminator(&block);
  removeUnreachableBlocks(function);
}

}  // namespace weft::compiler
