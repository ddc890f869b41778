// The process's findings: each is shown when it is first made, counted from then on, and listed again at exit.
#pragma once

#include <CL/cl.h>

#include <string_view>

#include "tools/check/finding.hpp"
#include "tools/host_call.hpp"

namespace weft::check {

struct Tally;

// Counts one occurrence. Null if the kind is not checked or the finding is suppressed; else valid for ever.
Tally* raise(Finding finding);
void countRepeats(Tally& tally, uint64_t repeats);
// Gives the finding the caller's place, if that is known.
void raiseOnHost(Finding finding, const HostCall& caller);
// For the end of the process.
void printSummary();

// `call` is an entry point, or the kind of command that failed.
void raiseApiError(const char* call, cl_int code, const char* reason);

// Whether WEFT_CHECK_KERNELS admits the kernel.
bool isChosenKernel(const std::string& name);

}  // namespace weft::check

// Called for each new finding, on the thread that made it. It does nothing: it is there for a debugger to break on.
extern "C" void weft_on_finding(const char* kind, const char* message);
