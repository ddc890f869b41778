#pragma once

#include <memory>

#include "core/kernel_code.hpp"
#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

// Counts the launch. The one that WEFT_CAPTURE_KERNEL and WEFT_CAPTURE_LAUNCH choose comes back wrapped, so that it
// saves itself just before it runs: its inputs are ready by then, and a crash still leaves the file.
std::unique_ptr<Command> captureIfChosen(std::unique_ptr<Command> launch, const ProgramContents& program,
                                         const KernelInfo& kernel, const NDRange& range,
                                         const KernelArguments& arguments);

}  // namespace weft::cpu
