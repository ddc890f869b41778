#pragma once

namespace llvm {
class Function;
class User;
}  // namespace llvm

namespace weft::compiler {

// Whether it is a copy or a fill of known size.
bool isExpandable(const llvm::User& user);

// Makes loads and stores of all those.
void expandBlockMoves(llvm::Function& function);

}  // namespace weft::compiler
