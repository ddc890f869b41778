#pragma once

#include <functional>
#include <memory>

#include "core/check/kinds.hpp"
#include "core/kernel_code.hpp"
#include "devices/cpu/check/check_tables.hpp"
#include "devices/cpu/exec/launch_plan.hpp"
#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

// All of it must outlive the launch.
struct CheckedCode {
  const ProgramContents& program;
  const KernelInfo& kernel;
  const CheckTables& tables;
};

// The kinds that are compiled into this kernel.
check::FaultSet checksFor(const KernelInfo& kernel);

using LaunchMaker = std::function<std::unique_ptr<Command>(const KernelArguments&)>;

// Wraps the launch that `make` gives for a longer argument block. If the kernel shares within groups, each of that
// launch's pieces must be one group. `range` has its local size.
std::unique_ptr<Command> makeCheckedLaunch(const CheckedCode& code, const LaunchRange& range,
                                           const KernelArguments& arguments, const LaunchMaker& make);

// For a kernel that the checker leaves out: what it may write counts as set.
std::unique_ptr<Command> watchUncheckedLaunch(std::unique_ptr<Command> launch, const KernelInfo& kernel,
                                              const KernelArguments& arguments);

}  // namespace weft::cpu
