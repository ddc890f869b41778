#pragma once

#include "abi/variant_key.hpp"
#include "compiler/analysis/memory_model.hpp"

namespace weft::compiler {

// What the vectorizer knows about the launch and the CPU.
struct VectorTarget {
  unsigned width = 8;
  LaneLayout lanes;
  ObjectFacts arguments;

  // A box is several narrow groups side by side, with more rows than the CPU's prefetchers follow, of memory that the
  // caches do not hold.
  bool walksTallTiles = false;
  unsigned registers = 16;
  unsigned registerWords = 8;
  bool hasMaskRegisters = false;  // any access can be masked, at no cost
  bool hasMaskedMoves = false;    // 32- and 64-bit accesses can be masked, stores slowly
  bool hasFastGathers = false;
  // The lengths of the vectors whose 32-bit words can be picked by a vector of indices. Zeros if none can.
  unsigned leastPermutedWords = 0;
  unsigned mostPermutedWords = 0;
  unsigned maxAddressScale = 1;  // by which an address can multiply its index for free
};

}  // namespace weft::compiler
