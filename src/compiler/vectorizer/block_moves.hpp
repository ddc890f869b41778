#pragma once

namespace llvm {
class Function;
class User;
}  // namespace llvm

namespace weft::compiler {

// Whether it is a copy or a fill of known size.
bool isExpandable(const llvm::User& user);

// Turns each such copy and fill into loads and stores.
void expandBlockMoves(llvm::Function& function);

}  // namespace weft::compiler
