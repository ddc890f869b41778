// Where the rest of Weft is. A build folder and an installation have one layout, and either may be moved.
#pragma once

#include <string>

namespace weft::cli {

std::string commandPath();
// These throw if the file is missing.
std::string libraryPath();
std::string gdbScriptPath();

// Makes this Weft the only platform that the ICD loader lists in child processes.
void selectWeft();
// Also says where the user's sources are, and lets pytest find Weft's plug-in.
void prepareForApplication();

}  // namespace weft::cli
