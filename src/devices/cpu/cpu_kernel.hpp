#pragma once

#include <memory>

#include "core/kernel_code.hpp"
#include "devices/cpu/common/digest.hpp"

namespace weft::cpu {

class CpuProgram;

// One kernel of a built program: for each launch it makes the plan, and finds the variant that suits the arguments.
std::unique_ptr<KernelCode> makeCpuKernel(const CpuProgram& program, const Digest& digest, const KernelInfo& info);

}  // namespace weft::cpu
