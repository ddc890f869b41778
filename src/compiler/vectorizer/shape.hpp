#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>

#include "compiler/target/vector_target.hpp"

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace weft::compiler {

// How a value differs between the lanes of a gang.
struct Shape {
  enum class Kind : uint8_t {
    Unknown,  // not met yet
    Linear,   // lane i holds lane 0's value plus i * stride, in its low `exactBits` bits
    Varying,
  };
  static constexpr unsigned kAllBits = 64;

  Kind kind = Kind::Unknown;
  // Extending a 32-bit index leaves 32 exact bits, since it may have wrapped between two lanes. That is enough for an
  // address within an object whose offsets fit them. With none the stride is a guess, to be tested at run time.
  uint8_t exactBits = 0;
  uint8_t zeroBits = 0;  // lane 0's value is a multiple of two to this power
  int64_t stride = 0;

  static Shape varying() { return {Kind::Varying}; }
  static Shape linear(int64_t stride, unsigned exactBits, unsigned zeroBits);
  static Shape uniform(unsigned zeroBits = 0) { return linear(0, kAllBits, zeroBits); }
  static Shape guess(int64_t stride) { return linear(stride, 0, 0); }

  bool isLinear() const { return kind == Kind::Linear; }
  // Lane 0's value is computed as a scalar.
  bool hasScalar() const { return isLinear() && exactBits > 0; }
  // Whether every lane's value follows from lane 0's scalar.
  bool isExact() const { return isLinear() && exactBits == kAllBits; }
  bool isUniform() const { return isExact() && stride == 0; }
  // The lanes rise within one aligned block of an integer of `bits` bits, so they neither wrap nor carry out of it.
  bool staysInBlock(unsigned width, unsigned bits) const;

  // The most precise shape that is true of both.
  Shape meet(const Shape& other) const;

  bool operator==(const Shape&) const = default;
};

// The shape of an instruction's result, or for a store or a branch of its effect, given its operands'. Not for phis.
Shape shapeOfResult(const llvm::Instruction& instruction, const VectorTarget& target,
                    llvm::function_ref<Shape(const llvm::Value*)> shapeOf);

}  // namespace weft::compiler
