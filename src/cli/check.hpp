// What `weft check` and `weft debug --check` share.
#pragma once

#include "cli/command.hpp"

namespace weft::cli {

inline constexpr Option kKindsOption{
    "kinds", "KIND,...", "Look for these kinds of bug; 1 is the usual ones, and -KIND leaves one out", "WEFT_CHECK"};
inline constexpr Option kPortableOption{"portable", nullptr,
                                        "Add the kinds warp, progress and overflow, which may break on a GPU"};
inline constexpr Option kKernelsOption{"kernels", "NAME,...", "Check only these kernels; * and ? match as in a shell",
                                       "WEFT_CHECK_KERNELS"};
inline constexpr Option kSuppressOption{"suppress", "FILE", "Leave out the findings that the rules in FILE match"};

void switchCheckerOn(const Invocation& invocation);

}  // namespace weft::cli
