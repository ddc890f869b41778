// Lanes across work-groups. What depends on the local id is then uniform, such as the indices into local memory.
#pragma once

namespace llvm {
class AAResults;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Whether each lane could run a group of its own. Any layout's code can be asked.
bool canRunGroupsAsLanes(llvm::Function& entry, llvm::AAResults& aliasing);

// Gives each lane its own copy of local memory. Local variables must have their places.
void interleaveLocalMemory(llvm::Function& entry, unsigned width);

}  // namespace weft::compiler
