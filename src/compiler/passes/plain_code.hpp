// The last resort for a huge kernel: variables stay in memory, calls stay calls, and nothing is optimised. The code is
// slow, but the time that it takes to make is in step with the source.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

// Marks `noinline` each function that needs nothing which only the entry function has, such as the work-item's ids.
void keepCallsWherePossible(llvm::Module& module);

// Splits long blocks, as instruction selection is quadratic in the length of a block.
void shortenBlocks(llvm::Function& function);

}  // namespace weft::compiler
