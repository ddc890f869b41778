#pragma once

#include "abi/requests.hpp"
#include "devices/cpu/cpu_program.hpp"

namespace weft::cli {

struct WantedListings {
  bool remarks = false;
  bool ir = false;
  bool assembly = false;
};

// The code that a large launch of the program's kernel gets, if each argument has a buffer or an image of its own.
// Zeros leave the local size to the kernel's attribute, or to the device.
CompiledVariant compileForTypicalLaunch(const cpu::CpuProgram& program, size_t kernel, Size3 localSize,
                                        WantedListings wanted);

}  // namespace weft::cli
