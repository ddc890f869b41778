#pragma once

#include "abi/kernel_abi.hpp"
#include "abi/requests.hpp"
#include "core/command.hpp"

namespace weft::cpu {

// A kernel's machine code for one VariantKey, and all that its launches need to stay alive.
struct Variant {
  std::shared_ptr<const ProgramContents> program;
  std::shared_ptr<const std::byte> image;
  std::shared_ptr<const void> registration;  // with gdb
  std::shared_ptr<std::byte> variables;      // the program's
  KernelEntry entry = nullptr;               // null if the traits ask for other lanes than the key has
  VariantTraits traits;
  Pace pace;
};

}  // namespace weft::cpu
