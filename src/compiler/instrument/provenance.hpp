// Gives each pointer the object that it came from, as values that are computed beside it.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "compiler/instrument/emitter.hpp"
#include "compiler/instrument/stored_arrays.hpp"

namespace weft::compiler {

// Handles, because guarding a load replaces its value.
struct Provenance {
  llvm::WeakTrackingVH object;  // i32
  llvm::WeakTrackingVH offset;  // i64, from the object's start
  // The array within the object that the pointer may not leave: its offset, and its bytes or kNoArray.
  llvm::WeakTrackingVH arrayStart;
  llvm::WeakTrackingVH arrayBytes;
};

class PointerOrigins {
 public:
  static constexpr uint64_t kNoArray = uint64_t{1} << 62;

  // `arguments` are the values that the entry function passed to the kernel. Rewrites the loads and stores of pointers
  // in private and local memory, which then hold an object and an offset instead of an address.
  PointerOrigins(CheckEmitter& emitter, llvm::ArrayRef<llvm::WeakVH> arguments);

  // Its object is a constant if only one is possible. Its arrayBytes is null if there is surely no array.
  Provenance of(llvm::Value* pointer);

  llvm::SmallVector<uint32_t> possibleObjects(const Provenance& provenance) const;
  llvm::Value* objectBytes(llvm::IRBuilderBase& builder, const Provenance& provenance, unsigned space);
  // The value that `valueOf` gives for the pointer's object.
  llvm::Value* choose(llvm::IRBuilderBase& builder, const Provenance& provenance,
                      llvm::function_ref<llvm::Value*(uint32_t object)> valueOf) const;
  // Null for kUnknownObject.
  llvm::Value* startOf(uint32_t object) const { return starts_.lookup(object); }

 private:
  void addArguments(llvm::ArrayRef<llvm::WeakVH> arguments);
  void addVariables();
  void followLifetimes();
  void addStart(uint32_t object, llvm::Value* start);
  llvm::Value* bytesOf(uint32_t object, unsigned space);
  llvm::SmallVector<uint32_t> candidates(llvm::Type* pointer) const;

  void decodeLoad(llvm::LoadInst& load);
  void encodeStore(llvm::StoreInst& store);

  Provenance trace(llvm::Value* pointer);
  Provenance derive(llvm::Instruction& pointer);
  Provenance narrow(llvm::IRBuilderBase& builder, const Provenance& whole, llvm::Value* bytes) const;
  Provenance locate(llvm::IRBuilderBase& builder, llvm::Value* address, const llvm::Instruction& source);
  Provenance plain(llvm::Value* object, llvm::Value* offset) const;
  void completePhis();

  CheckEmitter& emitter_;
  llvm::IRBuilder<> constants_;
  llvm::MapVector<uint32_t, llvm::Value*> starts_;
  StoredArrays storedArrays_;
  llvm::DenseSet<uint32_t> confined_;  // private variables whose address never becomes a number
  llvm::DenseMap<uint32_t, llvm::Value*> argumentBytes_;
  llvm::DenseMap<uint32_t, llvm::AllocaInst*> liveBytes_;
  llvm::DenseMap<llvm::Value*, Provenance> known_;
  llvm::SmallVector<llvm::PHINode*> openPhis_;
};

}  // namespace weft::compiler
