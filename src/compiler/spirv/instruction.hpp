// One instruction of a module. Every access to its operands is checked, as the reader trusts nothing.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>

#include <spirv/unified1/spirv.hpp11>

#include "abi/spirv_module.hpp"

namespace weft::compiler::spirv {

using Id = uint32_t;
using spv::Op;

// Debian's headers lack this one. It has the form of OpCopyObject.
inline constexpr Op kOpArithmeticFence{6145};

[[noreturn]] inline void refuse(const llvm::Twine& problem) { throw InvalidSpirv(problem.str()); }

inline void demand(bool holds, const llvm::Twine& problem) {
  if (!holds) refuse(problem);
}

struct Instruction {
  Op op = Op::OpNop;
  llvm::ArrayRef<uint32_t> words;  // after the opcode

  static Instruction of(const SpirvModule& module, size_t index) {
    const std::span<const uint32_t> all = module.instruction(index);
    return {static_cast<Op>(all[0] & spv::OpCodeMask), {all.data() + 1, all.size() - 1}};
  }

  size_t size() const { return words.size(); }

  uint32_t word(size_t index) const {
    demand(index < size(), "it has too few operands");
    return words[index];
  }

  // The same instruction without its first operands.
  Instruction after(size_t count) const {
    demand(count <= size(), "it has too few operands");
    return {op, words.drop_front(count)};
  }

  llvm::StringRef text(size_t index) const {
    const llvm::ArrayRef<uint32_t> rest = after(index).words;
    const llvm::StringRef bytes(reinterpret_cast<const char*>(rest.data()), rest.size() * sizeof(uint32_t));
    demand(bytes.contains('\0'), "a string has no end");
    return bytes.split('\0').first;
  }

  Instruction afterText(size_t index) const { return after(index + text(index).size() / sizeof(uint32_t) + 1); }
};

}  // namespace weft::compiler::spirv
