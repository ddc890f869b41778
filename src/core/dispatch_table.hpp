#pragma once

#include <CL/cl_icd.h>

namespace weft {

// A loader jumps through the table unchecked, and may be newer than the headers that Weft was built with.
struct DispatchTable : cl_icd_dispatch {
  void* roomForOpenCl31;  // unused if the headers have that slot themselves
};

}  // namespace weft
