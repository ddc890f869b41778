#pragma once

namespace llvm {
class Function;
}

namespace weft::compiler {

// Gives each lane its own copy of every private array. Where all accesses can be seen, the copies are interleaved word
// by word, so that one index for all lanes is one vector access. Otherwise they lie one after another.
// Copies and fills of known size become loads and stores on the way.
void layOutPrivateMemory(llvm::Function& function, unsigned width);

}  // namespace weft::compiler
