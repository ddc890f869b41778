#pragma once

#include "cli/opencl.hpp"
#include "core/kernel_info.hpp"

namespace weft::cli {

// Makes a kernel's machine code, which depends on a launch, by queueing one that never runs. The program must be built
// with -cl-kernel-arg-info. Zeros leave the local size to the kernel's attribute, or to the device.
void compileForTypicalLaunch(const Session& session, const cl::Kernel& kernel, const Size3& localSize);

}  // namespace weft::cli
