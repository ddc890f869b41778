// The subcommands of `weft`, each in a file of its name.
#pragma once

#include "cli/command.hpp"

namespace weft::cli {

extern const Command kRun;
extern const Command kCheck;
extern const Command kDebug;
extern const Command kProfile;
extern const Command kCoverage;
extern const Command kCapture;
extern const Command kReplay;
extern const Command kDiff;
extern const Command kCompile;
extern const Command kInfo;
extern const Command kCache;
extern const Command kDemo;

}  // namespace weft::cli
