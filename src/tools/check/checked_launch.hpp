#pragma once

#include "core/observer.hpp"

namespace weft::check {

// Adds each argument's size, where abi/check_abi.hpp says.
void appendArgumentSizes(std::vector<ArgumentChunk>& block, const KernelInfo& kernel, const KernelArguments& arguments);

// For a kernel that has the checks compiled in.
void watchCheckedLaunch(Observer::CommandSlot command, const LaunchDetails& launch);

// For a kernel that the checker leaves out: what it may write counts as set.
void watchUncheckedLaunch(Observer::CommandSlot command, const LaunchDetails& launch);

}  // namespace weft::check
