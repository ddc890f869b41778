#pragma once

#include <llvm/Support/Error.h>

#include <memory>
#include <string_view>

#include "devices/cpu/common/kernel_abi.hpp"

namespace weft::cpu {

// An object file, linked into this process's memory for as long as this lives.
class LoadedObject {
 public:
  // The object may refer to no symbol but those of host_symbols.cpp.
  static llvm::Expected<std::unique_ptr<LoadedObject>> load(std::string_view object);
  virtual ~LoadedObject() = default;

  virtual KernelEntry entry() const = 0;
};

}  // namespace weft::cpu
