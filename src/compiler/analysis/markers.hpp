// Calls that mean something only between passes. None is left when lowering ends.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

// A gang is the work-items that share one vector; each of them is a lane.
enum class Marker {
  None,
  Lane,     // i32 (): the work-item's place in its gang
  Gang,     // i32 (i32 dimension): the place of the gang's first work-item in its box
  Barrier,  // void ()
  Yield,    // void (): the group's other gangs run, up to their next barrier or yield, before this one goes on
  Mask,     // void (i1): from here to the end of the block, only these lanes run
  Any,      // i1 (i1): whether it holds in some lane
  All,      // i1 (i1): true only if it holds in every lane that runs
  Pin,      // i32 (i32): its operand, which no optimisation can see or move; its block seldom runs
};

Marker markerOf(const llvm::Value& value);
llvm::CallInst* createMarker(llvm::IRBuilderBase& builder, Marker marker, llvm::ArrayRef<llvm::Value*> operands = {});
llvm::SmallVector<llvm::CallInst*> findMarkers(llvm::Function& function, Marker marker);

void replaceByOperand(llvm::Function& function, Marker marker);

// A call that is as right for one work-item alone as within its gang, so the code around it may run lane by lane.
void markLaneIndependent(llvm::CallInst& call);
bool isLaneIndependent(const llvm::CallInst& call);

// An operation on short vectors, or an access, whose lanes are to stay side by side as they are in memory. Widening
// cuts them into this many pieces of equal length.
void markMemoryOrder(llvm::Instruction& instruction, unsigned pieces);
// Zero if it is not marked.
unsigned piecesInMemoryOrder(const llvm::Value& value);

// A load whose lanes follow paths of their own through a large object, and so are seldom near one another.
void markPrefetched(llvm::LoadInst& load);
bool isPrefetched(const llvm::LoadInst& load);

// A variable that lies in the block of ProgramVariables. Any other has no offset.
void markOffsetInProgram(llvm::GlobalVariable& variable, uint64_t offset);
std::optional<uint64_t> offsetInProgram(const llvm::GlobalVariable& variable);

// A stack slot that holds nothing across a barrier, so all gangs can share it.
void markTemporary(llvm::AllocaInst& slot);
bool isTemporary(const llvm::AllocaInst& slot);

}  // namespace weft::compiler
