#pragma once

#include <llvm/ADT/DenseMap.h>

#include "abi/source_frame.hpp"

namespace llvm {
class DIGlobalVariable;
class DILocation;
class Module;
}  // namespace llvm

namespace weft::compiler {

// Numbers the places of a module's debug information, by their index in a list that it fills.
class FrameTable {
 public:
  FrameTable(const llvm::Module& module, std::vector<SourceFrame>& frames) : module_(module), frames_(frames) {
    frames_.emplace_back();
  }

  uint32_t of(const llvm::DILocation* location);
  uint32_t of(const llvm::DIGlobalVariable& variable);

 private:
  const llvm::Module& module_;
  std::vector<SourceFrame>& frames_;
  llvm::DenseMap<const llvm::DILocation*, uint32_t> known_;
};

}  // namespace weft::compiler
