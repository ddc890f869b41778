#include "compiler/vectorizer/merge_accesses.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>

#include <list>

#include "abi/address_spaces.hpp"
#include "compiler/vectorizer/access_pattern.hpp"
#include "compiler/vectorizer/shape_analysis.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// These keep the time linear in the size of a block.
constexpr size_t kMaxOpenGroups = 12;
constexpr size_t kMaxGroupAccesses = 64;
constexpr int64_t kMaxRunBytes = 64;

struct Span {
  Instruction* access;
  int64_t begin;  // from the group's address
  int64_t end;

  bool overlaps(const Span& other) const { return begin < other.end && other.begin < end; }
};

// Loads that may all move up to the first, or stores that may all move down to the last.
struct Group {
  Address address;
  SmallVector<Span> members;
  SmallVector<Span> passedStores;

  bool stores() const { return isa<StoreInst>(members.front().access); }
};

using Run = SmallVector<Span, 4>;

unsigned elementBits(const Instruction* access) { return getLoadStoreType(access)->getScalarSizeInBits(); }

void merge(const Run& run) {
  const auto earlier = [](const Span& a, const Span& b) { return a.access->comesBefore(b.access); };
  const bool stores = isa<StoreInst>(run.front().access);
  const Span& anchor = stores ? *max_element(run, earlier) : *min_element(run, earlier);
  IRBuilder<> builder(anchor.access);
  Type* element = getLoadStoreType(run.front().access)->getScalarType();
  const auto indexOf = [&](int64_t offset) { return (offset - run.front().begin) * 8 / elementBits(anchor.access); };
  Type* type = FixedVectorType::get(element, indexOf(run.back().end));
  Value* start = builder.CreatePtrAdd(getLoadStorePointerOperand(anchor.access),
                                      builder.getInt64(run.front().begin - anchor.begin));

  Value* whole =
      stores ? static_cast<Value*>(PoisonValue::get(type)) : builder.CreateAlignedLoad(type, start, Align(1));
  for (const Span& span : run) {
    const unsigned first = indexOf(span.begin);
    const unsigned count = indexOf(span.end) - first;
    if (stores) {
      Value* parts = builder.CreateBitCast(span.access->getOperand(0), FixedVectorType::get(element, count));
      for (unsigned i = 0; i < count; ++i)
        whole = builder.CreateInsertElement(whole, builder.CreateExtractElement(parts, i), first + i);
    } else {
      Value* part = count == 1 ? builder.CreateExtractElement(whole, first)
                               : builder.CreateShuffleVector(whole, createSequentialMask(first, count, 0));
      span.access->replaceAllUsesWith(builder.CreateBitCast(part, span.access->getType()));
    }
  }
  if (stores) builder.CreateAlignedStore(whole, start, Align(1));
  for (const Span& span : run) span.access->eraseFromParent();
}

class RunFinder {
 public:
  RunFinder(Function& function, AAResults& aliasing, const VectorTarget& target)
      : shapes_(ShapeAnalysis::estimate(function, target)), aliasing_(aliasing), arguments_(target.arguments) {
    for (BasicBlock& block : function) {
      for (Instruction& instruction : block)
        if (instruction.mayReadOrWriteMemory()) visit(instruction);
      for (Group& group : open_) close(group);
      open_.clear();
    }
  }

  ArrayRef<Run> runs() const { return runs_; }

 private:
  bool isCandidate(const Instruction& instruction) const {
    if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() || instruction.isAtomic()) return false;
    const unsigned bits = elementBits(&instruction);
    const Shape shape = shapes_.shapeOf(getLoadStorePointerOperand(&instruction));
    return bits >= 8 && bits <= 64 && has_single_bit(bits) && getLoadStoreAddressSpace(&instruction) != kPrivateSpace &&
           laneOrder(instruction, shape) == LaneOrder::Apart &&
           factsOfObject(*getLoadStorePointerOperand(&instruction), arguments_).offsetBits == 32;
  }

  void visit(Instruction& instruction) {
    std::optional<Address> address;
    if (isCandidate(instruction)) address = lowAddressOf(instruction);
    bool joined = false;
    open_.remove_if([&](Group& group) {
      const bool staysOpen = address && address->differsByConstant(group.address)
                                 ? takeNeighbour(group, instruction, *address, joined)
                                 : mayPass(group, instruction);
      if (!staysOpen) close(group);
      return !staysOpen;
    });
    if (!address || joined) return;
    Group fresh{*address, {{&instruction, 0, accessBytes(instruction)}}};
    // Stores that came before may yet move down, past where this group's loads will be.
    for (const Group& group : open_)
      if (group.stores() && address->differsByConstant(group.address)) {
        const int64_t shift = static_cast<int32_t>(group.address.fixed - address->fixed);
        for (const Span& span : group.members)
          fresh.passedStores.push_back({span.access, span.begin + shift, span.end + shift});
      }
    open_.push_back(std::move(fresh));
    if (open_.size() <= kMaxOpenGroups) return;
    close(open_.front());
    open_.pop_front();
  }

  // Returns whether the group stays open.
  static bool takeNeighbour(Group& group, Instruction& access, const Address& address, bool& joined) {
    const int64_t begin = static_cast<int32_t>(address.fixed - group.address.fixed);
    const Span span{&access, begin, begin + accessBytes(access)};
    const auto overlaps = [&](const Span& other) { return span.overlaps(other); };
    if (group.members.size() + group.passedStores.size() >= kMaxGroupAccesses) return false;
    if (group.stores() ? any_of(group.members, overlaps)
                       : isa<LoadInst>(access) && any_of(group.passedStores, overlaps))
      return false;
    if (group.stores() == isa<StoreInst>(access)) {
      group.members.push_back(span);
      joined = true;
    } else if (!group.stores()) {
      group.passedStores.push_back(span);
    }
    return true;
  }

  bool mayPass(const Group& group, const Instruction& instruction) {
    if (!group.stores() && !instruction.mayWriteToMemory()) return true;
    if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() || instruction.isAtomic()) return false;
    const auto around = [](const Instruction* access) {
      return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(access));
    };
    return aliasing_.isNoAlias(around(&instruction), around(group.members.front().access));
  }

  void close(Group& group) {
    sort(group.members, [](const Span& a, const Span& b) { return a.begin < b.begin; });
    Run run;
    const auto endRun = [&] {
      if (run.size() > 1) runs_.push_back(run);
      run.clear();
    };
    for (const Span& span : group.members) {
      if (!run.empty() && (span.begin != run.back().end || span.end - run.front().begin > kMaxRunBytes ||
                           elementBits(span.access) != elementBits(run.front().access)))
        endRun();
      run.push_back(span);
    }
    endRun();
  }

  const ShapeAnalysis shapes_;
  AAResults& aliasing_;
  ObjectFacts arguments_;
  std::list<Group> open_;
  SmallVector<Run, 0> runs_;
};

}  // namespace

void mergeAccesses(Function& function, AAResults& aliasing, const VectorTarget& target) {
  const RunFinder finder(function, aliasing, target);
  for_each(finder.runs(), merge);
}

}  // namespace weft::compiler
