#pragma once

#include <memory>

#include "core/kernel_code.hpp"
#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

// Wraps the kernel so that its launches are traced or captured. If the settings ask for neither it returns the kernel
// itself, and launches pay nothing. `digest` is that of the program's bitcode.
std::unique_ptr<KernelCode> observeIfAsked(std::unique_ptr<KernelCode> kernel, const ProgramContents& program,
                                           const Digest& digest, const KernelInfo& info);

}  // namespace weft::cpu
