#pragma once

namespace llvm {
class TargetMachine;
}

namespace weft::cpu {

struct VariantKey;

// What the vectorizer knows about the launch and the CPU.
struct VectorTarget {
  unsigned width = 8;
  unsigned laneDimension = 0;
  unsigned offsetBits = 32;  // see VariantKey
  bool slack = false;
  bool hasMaskRegisters = false;  // AVX-512: any access can be masked, at no cost
  bool hasMaskedMoves = false;    // AVX: 32- and 64-bit accesses can be masked, stores slowly
  bool hasPermutes = false;       // AVX2: a vector's elements can be picked by a vector of indices
  bool hasFastGathers = false;
};

VectorTarget vectorTargetOf(const VariantKey& key, const llvm::TargetMachine& machine);

}  // namespace weft::cpu
