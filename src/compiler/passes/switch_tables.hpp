#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Makes one case of all those of a `switch` that differ only in their constants, which it reads from a table. A gang
// would otherwise run the case of each of its lanes in turn. Run before `instcombine`, which makes the cases unlike.
void makeSwitchTables(llvm::Function& function);

}  // namespace weft::compiler
