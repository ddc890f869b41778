#include "compiler/vectorizer/share_loads.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <map>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/written_memory.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr size_t kMinRepeats = 4;
// A record with fewer repeated loads than this is not worth a walk over the function.
constexpr size_t kMinLoads = 32;
// Each shared field is live in every block, which costs the register allocator time.
constexpr size_t kMaxFields = 128;

// The loads at constant offsets from one pointer, by offset.
using Record = std::map<int64_t, SmallVector<LoadInst*>>;

MapVector<Value*, Record> findRecords(Function& function) {
  MapVector<Value*, Record> records;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->isSimple() || !is_contained({kGlobalSpace, kConstantSpace}, load->getPointerAddressSpace()))
      continue;
    int64_t offset = 0;
    Value* base = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
    if (base->getType() == load->getPointerOperandType()) records[base][offset].push_back(load);
  }
  records.remove_if([](const auto& entry) {
    size_t repeated = 0;
    for (const auto& [offset, loads] : entry.second) repeated += loads.size() >= kMinRepeats ? loads.size() : 0;
    return repeated < kMinLoads;
  });
  return records;
}

int64_t bytesOf(const LoadInst& load) { return load.getDataLayout().getTypeStoreSize(load.getType()); }

// Whether control can go round a loop from `start` to itself, which may change the record, and miss `block`.
bool mayLoopPast(BasicBlock* start, BasicBlock* block) {
  if (start == block) return false;
  df_iterator_default_set<BasicBlock*> seen;
  seen.insert(block);
  return any_of(depth_first_ext(start, seen),
                [&](BasicBlock* other) { return is_contained(successors(other), start); });
}

class Sharer {
 public:
  explicit Sharer(Function& function) : dominators_(function), postDominators_(function) {}

  void share(const Record& record) {
    LoadInst* sample = record.begin()->second.front();
    BasicBlock* start = sample->getParent();
    for (const auto& [offset, loads] : record)
      for (LoadInst* load : loads) start = dominators_.findNearestCommonDominator(start, load->getParent());
    const auto [begin, end] = readableBytes(record, start);

    // The base is found again, since it may be a load of another record, which has been replaced.
    int64_t unused = 0;
    Value* base = GetPointerBaseWithConstantOffset(sample->getPointerOperand(), unused, sample->getDataLayout());
    IRBuilder<> builder(start->getTerminator());
    size_t fields = 0;
    for (const auto& [offset, loads] : record) {
      Type* type = loads.front()->getType();
      if (loads.size() < kMinRepeats || offset < begin || offset + bytesOf(*loads.front()) > end) continue;
      if (++fields > kMaxFields) break;
      Value* shared =
          builder.CreateAlignedLoad(type, builder.CreatePtrAdd(base, builder.getInt64(offset)), Align(1), "field");
      for (LoadInst* load : loads) {
        if (load->getType() != type || load->getParent() == start) continue;
        load->replaceAllUsesWith(shared);
        load->eraseFromParent();
      }
    }
  }

 private:
  // The offsets between two loads that every work-item in `start` goes on to make. They lie in one object.
  std::pair<int64_t, int64_t> readableBytes(const Record& record, BasicBlock* start) const {
    SmallVector<std::pair<int64_t, LoadInst*>> certain;
    for (const auto& [offset, loads] : record)
      for (LoadInst* load : loads)
        if (postDominators_.dominates(load->getParent(), start)) certain.emplace_back(offset, load);
    if (certain.empty() || mayLoopPast(start, certain.front().second->getParent()) ||
        mayLoopPast(start, certain.back().second->getParent()))
      return {};
    return {certain.front().first, certain.back().first + bytesOf(*certain.back().second)};
  }

  const DominatorTree dominators_;
  const PostDominatorTree postDominators_;
};

}  // namespace

void shareRepeatedLoads(Function& function, AAResults& aliasing) {
  MapVector<Value*, Record> records = findRecords(function);
  if (records.empty()) return;
  const WrittenMemory written(function, aliasing);
  records.remove_if([&](const auto& entry) { return written.mayInclude(*entry.first); });
  Sharer sharer(function);
  for (const auto& [base, record] : records) sharer.share(record);
}

}  // namespace weft::compiler
