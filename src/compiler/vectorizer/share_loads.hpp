#pragma once

namespace llvm {
class AAResults;
class Function;
}  // namespace llvm

namespace weft::compiler {

// Where many branches read the same few fields of one record, as decision trees do, this reads each field once before
// them all. Under a mask every one of those loads would be a gather of its own.
void shareRepeatedLoads(llvm::Function& function, llvm::AAResults& aliasing);

}  // namespace weft::compiler
