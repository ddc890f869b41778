#include "compiler/instrument/component_accesses.hpp"

#include "abi/address_spaces.hpp"
#include "compiler/instrument/notes.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

class ComponentAccess {
 public:
  explicit ComponentAccess(LoadInst& whole)
      : whole_(whole), builder_(&whole), type_(cast<FixedVectorType>(whole.getType())) {}

  void narrow() {
    if (whole_.use_empty()) {
      whole_.eraseFromParent();
      return;
    }
    auto* user = whole_.hasOneUse() ? cast<Instruction>(whole_.user_back()) : nullptr;
    if (!user || user->getOperand(0) != &whole_) return;
    Value* part = nullptr;
    if (StoreInst* store = storeBack(*user)) {
      narrowStore(*user, *store);
    } else {
      part = narrowLoad(*user);
      if (!part) return;
      user->replaceAllUsesWith(part);
    }
    builder_.SetInsertPoint(&whole_);
    noteAlignment(builder_, whole_.getPointerOperand(), whole_.getAlign().value());
    user->eraseFromParent();
    whole_.eraseFromParent();
    // Clang loads a 3-vector as four components, so even the whole of it is only a part of the load.
    if (auto* rest = dyn_cast_or_null<LoadInst>(part); rest && rest->getType()->isVectorTy())
      ComponentAccess(*rest).narrow();
  }

 private:
  Value* address(Value* index) {
    Value* start = whole_.getPointerOperand();
    if (const auto* fixed = dyn_cast<ConstantInt>(index); !fixed || fixed->uge(type_->getNumElements())) {
      Value* bytes = builder_.getInt64(whole_.getDataLayout().getTypeStoreSize(type_));
      start = createNote(builder_, IrNote::Array, start->getType(), {start, bytes});
    }
    return builder_.CreateGEP(type_->getElementType(), start, index);
  }
  Value* load(Type* type, Value* index) { return builder_.CreateAlignedLoad(type, address(index), Align(1)); }
  void store(Value* value, Value* index) { builder_.CreateAlignedStore(value, address(index), Align(1)); }

  // Whether nothing between the load and `later` can change the vector.
  bool followsClosely(Instruction& later) const {
    const auto mayChangeIt = [](const Instruction& between) {
      const auto* store = dyn_cast<StoreInst>(&between);
      if (store) return store->getPointerAddressSpace() != kPrivateSpace;
      return between.mayWriteToMemory() && noteOf(between) == IrNote::None;
    };
    return later.getParent() == whole_.getParent() &&
           std::none_of(std::next(whole_.getIterator()), later.getIterator(), mayChangeIt);
  }

  StoreInst* storeBack(Instruction& update) const {
    auto* store = update.hasOneUse() ? dyn_cast<StoreInst>(update.user_back()) : nullptr;
    if (!store || !isa<InsertElementInst, ShuffleVectorInst>(update) || update.getType() != type_ ||
        store->getPointerOperand() != whole_.getPointerOperand() || !followsClosely(*store))
      return nullptr;
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&update))
      for (const auto [component, source] : enumerate(shuffle->getShuffleMask()))
        if (source != static_cast<int>(component) && source < static_cast<int>(type_->getNumElements())) return nullptr;
    return store;
  }

  void narrowStore(Instruction& update, StoreInst& whole) {
    builder_.SetInsertPoint(&whole);
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&update)) {
      for (const auto [component, source] : enumerate(shuffle->getShuffleMask()))
        if (source != static_cast<int>(component))
          store(builder_.CreateExtractElement(update.getOperand(1), source - type_->getNumElements()),
                builder_.getInt64(component));
    } else {
      store(update.getOperand(1), update.getOperand(2));
    }
    whole.eraseFromParent();
  }

  // A vector and its subscript may be evaluated in either order, so the load may wait for the subscript.
  Value* narrowLoad(Instruction& user) {
    if (!isa<ExtractElementInst>(user) && !followsClosely(user)) return nullptr;
    builder_.SetInsertPoint(user.getParent(), user.getIterator());
    builder_.SetCurrentDebugLocation(whole_.getDebugLoc());
    if (isa<ExtractElementInst>(user)) return load(user.getType(), user.getOperand(1));
    const auto* shuffle = dyn_cast<ShuffleVectorInst>(&user);
    if (!shuffle || !isa<UndefValue>(user.getOperand(1))) return nullptr;
    if (shuffle->isIdentityWithExtract()) return load(user.getType(), builder_.getInt64(0));
    Value* part = PoisonValue::get(user.getType());
    for (const auto [component, source] : enumerate(shuffle->getShuffleMask()))
      if (static_cast<unsigned>(source) < type_->getNumElements())
        part = builder_.CreateInsertElement(part, load(type_->getElementType(), builder_.getInt64(source)), component);
    return part;
  }

  LoadInst& whole_;
  IRBuilder<> builder_;
  FixedVectorType* type_;
};

}  // namespace

void narrowToComponents(LoadInst& whole) { ComponentAccess(whole).narrow(); }

}  // namespace weft::compiler
