#include "compiler/instrument/access_places.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"
#include "compiler/analysis/memory_model.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using Operation = IndexNode::Operation;

constexpr unsigned kMaxDepth = 48;
constexpr unsigned kMaxBounds = 12;
constexpr unsigned kMaxDominators = 256;

Operation operationOf(unsigned opcode) {
  switch (opcode) {
    case Instruction::Add: return IndexNode::Add;
    case Instruction::Sub: return IndexNode::Subtract;
    case Instruction::Mul: return IndexNode::Multiply;
    case Instruction::Shl: return IndexNode::ShiftLeft;
    case Instruction::LShr:
    case Instruction::AShr: return IndexNode::ShiftRight;
    case Instruction::UDiv:
    case Instruction::SDiv: return IndexNode::Divide;
    case Instruction::URem:
    case Instruction::SRem: return IndexNode::Remainder;
    case Instruction::And: return IndexNode::And;
    case Instruction::Or: return IndexNode::Or;
    case Instruction::Xor: return IndexNode::Xor;
    case Instruction::Trunc:
    case Instruction::SExt: return IndexNode::SignedCast;
    case Instruction::ZExt: return IndexNode::UnsignedCast;
    default: return IndexNode::Unknown;
  }
}

class IndexWriter {
 public:
  explicit IndexWriter(CheckEmitter& emitter)
      : entry_(emitter.entry()),
        kernel_(emitter.kernel()),
        nodes_(emitter.tables().indices),
        dominators_(entry_),
        loops_(dominators_) {
    nodes_.emplace_back();
  }

  // Of a scalar, or of a vector's component. 0 if it cannot be followed.
  uint32_t nodeOf(Value* value, unsigned component = 0, unsigned depth = 0) {
    if (!value->getType()->isIntOrIntVectorTy() || value->getType()->getScalarSizeInBits() > 64) return 0;
    if (const auto known = known_.find({value, component}); known != known_.end()) return known->second;
    known_[{value, component}] = 0;  // for a cycle
    const uint32_t node = depth < kMaxDepth ? describe(*value, component, depth + 1) : 0;
    return known_[{value, component}] = node;
  }

  std::vector<IndexBound> boundsIn(BasicBlock* block) {
    std::vector<IndexBound> bounds;
    const DomTreeNode* node = dominators_.getNode(block);
    for (unsigned step = 0; node && step < kMaxDominators && bounds.size() < kMaxBounds;
         ++step, node = node->getIDom()) {
      const BasicBlock* from = node->getBlock()->getSinglePredecessor();
      const auto* branch = from ? dyn_cast<BranchInst>(from->getTerminator()) : nullptr;
      if (const auto* test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr)
        addBounds(*test, branch->getSuccessor(0) == node->getBlock(), bounds);
    }
    return bounds;
  }

 private:
  uint32_t add(IndexNode node) {
    nodes_.push_back(node);
    return nodes_.size() - 1;
  }

  uint32_t combine(Operation operation, uint8_t bits, uint32_t first, uint32_t second, int64_t value = 0) {
    return operation == IndexNode::Unknown || first == 0 || second == 0 ? 0
                                                                        : add({operation, bits, first, second, value});
  }

  uint32_t describe(Value& value, unsigned component, unsigned depth) {
    const uint8_t bits = value.getType()->getScalarSizeInBits();
    if (auto* constant = dyn_cast<Constant>(&value)) {
      const auto* number = dyn_cast_or_null<ConstantInt>(
          value.getType()->isVectorTy() ? constant->getAggregateElement(component) : constant);
      return number ? add({IndexNode::Constant, bits, 0, 0, number->getSExtValue()}) : 0;
    }
    auto* instruction = dyn_cast<Instruction>(&value);
    if (!instruction) return 0;
    const auto operand = [&](unsigned index) { return nodeOf(instruction->getOperand(index), component, depth); };
    if (isa<BinaryOperator, CastInst>(instruction)) {
      const Operation operation = operationOf(instruction->getOpcode());
      if (operation == IndexNode::Unknown) return 0;
      const uint32_t first = operand(0);
      return combine(operation, bits, first, operand(instruction->getNumOperands() - 1));
    }
    if (isa<FreezeInst>(instruction)) return operand(0);
    if (auto* phi = dyn_cast<PHINode>(instruction)) return describeCounter(*phi, component, depth);
    if (auto* call = dyn_cast<CallInst>(instruction)) return describeCall(*call, component, depth);
    if (!isLaunchConstant(*instruction)) return describeComponent(*instruction, component, depth);
    const std::optional<int64_t> offset = offsetInArguments(instruction->getOperand(0));
    return offset ? add({IndexNode::Argument, bits, 0, 0, *offset + component * bits / 8}) : 0;
  }

  std::optional<int64_t> offsetInArguments(Value* pointer) const {
    int64_t offset = 0;
    const Value* block = GetPointerBaseWithConstantOffset(pointer, offset, entry_.getDataLayout());
    return block == argumentBlock(entry_) ? std::optional(offset) : std::nullopt;
  }

  uint32_t describeImageSize(CallInst& query, unsigned axis) {
    const std::optional<int64_t> offset = offsetInArguments(query.getArgOperand(0));
    const auto image = find_if(kernel_.args, [&](const ArgInfo& arg) { return offset == arg.offset; });
    if (image == kernel_.args.end() || axis >= parameterTypes(*query.getCalledFunction())[0].imageDimensions) return 0;
    return add({IndexNode::ImageSize, 32, static_cast<uint32_t>(image - kernel_.args.begin()), 0, axis});
  }

  uint32_t describeComponent(Instruction& instruction, unsigned component, unsigned depth) {
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      const int source = shuffle->getMaskValue(component);
      const int size = cast<FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements();
      return source < 0 ? 0 : nodeOf(shuffle->getOperand(source / size), source % size, depth);
    }
    if (!isa<ExtractElementInst, InsertElementInst>(instruction)) return 0;
    const auto* index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    if (!index || index->uge(cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements())) return 0;
    if (isa<ExtractElementInst>(instruction)) return nodeOf(instruction.getOperand(0), index->getZExtValue(), depth);
    return index->equalsInt(component) ? nodeOf(instruction.getOperand(1), 0, depth)
                                       : nodeOf(instruction.getOperand(0), component, depth);
  }

  uint32_t describeCall(CallInst& call, unsigned component, unsigned depth) {
    using enum Builtin;
    const uint8_t bits = call.getType()->getScalarSizeInBits();
    const auto argument = [&](unsigned index) {
      Value* value = call.getArgOperand(index);
      return nodeOf(value, value->getType()->isVectorTy() ? component : 0, depth);
    };
    const Builtin id = builtinOf(call).id;
    if (is_contained({GlobalId, LocalId, GroupId, GlobalSize, LocalSize, EnqueuedLocalSize, GroupCount, GlobalOffset},
                     id)) {
      const auto* dimension = dyn_cast<ConstantInt>(call.getArgOperand(0));
      return dimension && !dimension->uge(3)
                 ? add({IndexNode::Query, bits, static_cast<uint32_t>(id), 0, dimension->getSExtValue()})
                 : 0;
    }
    const StringRef name = builtinName(call);
    constexpr std::array<StringLiteral, 3> kSizes{"get_image_width", "get_image_height", "get_image_depth"};
    if (const auto* size = find(kSizes, name); size != kSizes.end())
      return describeImageSize(call, size - kSizes.begin());
    if (name == "get_image_dim") return describeImageSize(call, component);
    const bool multiplies = name == "mul24" || name == "mad24";
    if (!multiplies && name != "min" && name != "max") return 0;
    const uint32_t first = argument(0);
    const uint32_t result = combine(multiplies      ? IndexNode::Multiply
                                    : name == "min" ? IndexNode::Least
                                                    : IndexNode::Greatest,
                                    bits, first, argument(1));
    return name == "mad24" ? combine(IndexNode::Add, bits, result, argument(2)) : result;
  }

  uint32_t describeCounter(PHINode& phi, unsigned component, unsigned depth) {
    const Loop* loop = loops_.getLoopFor(phi.getParent());
    if (!loop || loop->getHeader() != phi.getParent() || phi.getNumIncomingValues() != 2) return 0;
    const unsigned back = loop->contains(phi.getIncomingBlock(0)) ? 0 : 1;
    if (loop->contains(phi.getIncomingBlock(1 - back))) return 0;
    // `int i` that grows by a size_t is widened for the sum.
    const auto withoutCast = [](Value* value) {
      const bool keepsLowWord =
          isa<TruncInst, SExtInst, ZExtInst>(value) && value->getType()->getScalarSizeInBits() >= 32;
      return keepsLowWord ? cast<Instruction>(value)->getOperand(0) : value;
    };
    const auto* next = dyn_cast<BinaryOperator>(withoutCast(phi.getIncomingValue(back)));
    if (!next || next->getOpcode() != Instruction::Add) return 0;
    const unsigned own = withoutCast(next->getOperand(0)) == &phi ? 0 : 1;
    if (withoutCast(next->getOperand(own)) != &phi) return 0;
    const uint32_t start = nodeOf(phi.getIncomingValue(1 - back), component, depth);
    const uint32_t step = nodeOf(next->getOperand(1 - own), component, depth);
    return combine(IndexNode::Counter, phi.getType()->getScalarSizeInBits(), start, step,
                   loopNumbers_.try_emplace(loop, loopNumbers_.size()).first->second);
  }

  void addBounds(const ICmpInst& test, bool holds, std::vector<IndexBound>& bounds) {
    const CmpInst::Predicate predicate = holds ? test.getPredicate() : test.getInversePredicate();
    const uint32_t left = nodeOf(test.getOperand(0));
    const uint32_t right = nodeOf(test.getOperand(1));
    if (left == 0 || right == 0 || predicate == CmpInst::ICMP_NE) return;
    const bool mayBeEqual = CmpInst::isTrueWhenEqual(predicate);
    const bool isUnsigned = CmpInst::isUnsigned(predicate);
    if (!ICmpInst::isGT(predicate) && !ICmpInst::isGE(predicate))
      bounds.push_back({left, right, mayBeEqual, isUnsigned});
    if (!ICmpInst::isLT(predicate) && !ICmpInst::isLE(predicate))
      bounds.push_back({right, left, mayBeEqual, isUnsigned});
  }

  Function& entry_;
  const KernelInfo& kernel_;
  std::vector<IndexNode>& nodes_;
  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<std::pair<Value*, unsigned>, uint32_t> known_;
  DenseMap<const Loop*, int64_t> loopNumbers_;
};

bool fencesLocalMemory(const Instruction& instruction) {
  const auto* flags =
      builtinOf(instruction).id == Builtin::Barrier ? dyn_cast<ConstantInt>(instruction.getOperand(0)) : nullptr;
  return flags && (flags->getZExtValue() & kLocalFence) != 0;
}

}  // namespace

void describeIndices(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations, ArrayRef<ImageCall> imageCalls) {
  IndexWriter writer(emitter);
  for (const MemoryOperation& operation : operations)
    for (const MemoryAccess& access : operation.accesses) {
      CheckSite& site = emitter.tables().sites[access.site];
      if (access.space() == kPrivateSpace || site.bytes == 0 || site.kind == CheckSite::AsyncCopy) continue;
      site.index = {writer.nodeOf(access.provenance.offset)};
      if (site.index.front() != 0) site.bounds = writer.boundsIn(operation.instruction->getParent());
    }
  for (const ImageCall& image : imageCalls) {
    CheckSite& site = emitter.tables().sites[image.site];
    if (!site.writes || site.hasLod || site.imageForm == 'w') continue;
    for (unsigned axis = 0; axis < image.axes; ++axis) site.index.push_back(writer.nodeOf(image.coordinates(), axis));
    site.bounds = writer.boundsIn(image.call->getParent());
  }
}

void findBarrierIntervals(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations) {
  DenseMap<const Instruction*, SmallVector<uint32_t, 2>> sitesOf;
  for (const MemoryOperation& operation : operations)
    for (const MemoryAccess& access : operation.accesses)
      if (access.space() == kLocalSpace) sitesOf[operation.instruction].push_back(access.site);
  if (sitesOf.empty()) return;

  SmallPtrSet<const Instruction*, 8> barriers;
  SmallVector<const Instruction*> starts{&emitter.entry().front().front()};
  for (const Instruction& instruction : instructions(emitter.entry()))
    if (fencesLocalMemory(instruction) && barriers.insert(&instruction).second)
      starts.push_back(instruction.getNextNode());
  for (const Instruction* start : starts) {
    std::vector<uint32_t>& sites = emitter.tables().intervals.emplace_back();
    SmallPtrSet<const BasicBlock*, 16> entered;
    for (SmallVector<const Instruction*> pending{start}; !pending.empty();) {
      const BasicBlock* block = pending.back()->getParent();
      const Instruction* at = pending.pop_back_val();
      for (; at && !barriers.contains(at); at = at->getNextNode()) append_range(sites, sitesOf.lookup(at));
      if (at) continue;
      for (const BasicBlock* next : successors(block))
        if (entered.insert(next).second) pending.push_back(&next->front());
    }
  }
}

}  // namespace weft::compiler
