#include "cli/commands.hpp"
#include "cli/installation.hpp"
#include "cli/process.hpp"

namespace weft::cli {
namespace {

int run(const Invocation& invocation) {
  prepareForApplication();
  return superviseProgram(invocation.operands()).passOn();
}

}  // namespace

constexpr Command kRun{
    .name = "run",
    .operands = kApplication,
    .summary = "Run an application on Weft",
    .description =
        "Runs APP with Weft as its only OpenCL platform. Nothing needs to be installed or registered.\n"
        "A kernel's crash is reported with its line, and a signal with the kernel that was running.\n",
    .options = {kTimeoutOption},
    .takesDeviceOptions = true,
    .examples = {{"weft run -- clinfo", "List what the device offers"},
                 {"weft run --gpu -- ./app", "Run an application that wants a GPU, within a GPU's limits"},
                 {"weft run --opencl 1.2 -- ./app", "Find out whether it needs more than OpenCL 1.2"},
                 {"weft run --timeout 5 -- ./app", "Find out where a kernel hangs"},
                 {"weft run --log errors -- ./app", "Print why each OpenCL call fails"}},
    .run = run};

}  // namespace weft::cli
