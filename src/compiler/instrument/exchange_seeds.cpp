#include "compiler/instrument/exchange_seeds.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/address_spaces.hpp"
#include "compiler/analysis/builtin_calls.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// Where a value goes, also by way of private variables, such as the union that turns a float into an int.
struct Flow {
  explicit Flow(const Instruction& read) {
    SmallSetVector<const Value*, 16> values;
    const auto store = [&](const Instruction& writer, const Value* target) {
      if (target->getType()->getPointerAddressSpace() == kPrivateSpace)
        values.insert(getUnderlyingObject(target));
      else
        stores.push_back(&writer);
    };
    if (const auto* copy = dyn_cast<MemTransferInst>(&read))
      store(read, copy->getRawDest());
    else
      values.insert(&read);
    for (size_t next = 0; next < values.size(); ++next)
      for (const Use& use : values[next]->uses()) {
        const auto& user = *cast<Instruction>(use.getUser());
        if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&user)) {
          if (exchange->getCompareOperand() == use) exchanges.push_back(exchange);
        } else if (isa<StoreInst>(user) || isa<MemTransferInst>(user)) {
          if (use.getOperandNo() == (isa<StoreInst>(user) ? 0 : 1))
            store(user, user.getOperand(1 - use.getOperandNo()));
        } else if (isa<AtomicRMWInst>(user) || builtinOf(user).id == Builtin::WriteImage) {
          stores.push_back(&user);
        } else {
          values.insert(&user);
        }
      }
  }

  SmallVector<const AtomicCmpXchgInst*> exchanges;  // that expect it
  SmallVector<const Instruction*> stores;           // that let others see it
};

bool isHeeded(const Instruction& instruction) {
  return any_of(instruction.users(), [](const User* user) {
    return !isa<ExtractValueInst, CastInst>(user) || isHeeded(*cast<Instruction>(user));
  });
}

}  // namespace

void findExchangeSeeds(CheckEmitter& emitter, ArrayRef<MemoryOperation> operations) {
  std::vector<CheckSite>& sites = emitter.tables().sites;
  DenseMap<const Instruction*, uint32_t> exchangeSites;
  for (const MemoryOperation& operation : operations)
    if (isa<AtomicCmpXchgInst>(operation.instruction) && isHeeded(*operation.instruction))
      exchangeSites[operation.instruction] = operation.accesses[0].site;
  if (exchangeSites.empty()) return;

  const DominatorTree dominators(emitter.entry());
  for (const MemoryOperation& operation : operations) {
    const Instruction* read = operation.instruction;
    CheckSite& site = sites[operation.accesses.back().site];
    const auto isOnSameObjects = [&](uint32_t exchange) { return sites[exchange].objects == site.objects; };
    if (!isa<LoadInst, MemTransferInst>(read) || site.writes || read->isAtomic() ||
        none_of(make_second_range(exchangeSites), isOnSameObjects))
      continue;
    const Flow flow(*read);
    site.seedsExchange = any_of(flow.exchanges, [&](const AtomicCmpXchgInst* exchange) {
      return exchangeSites.contains(exchange) && isOnSameObjects(exchangeSites.at(exchange)) &&
             none_of(flow.stores, [&](const Instruction* store) {
               return !dominators.dominates(exchange, store) &&
                      isPotentiallyReachable(store, exchange, nullptr, &dominators);
             });
    });
  }
}

}  // namespace weft::compiler
