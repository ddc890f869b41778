#pragma once

#include <filesystem>
#include <string>

#include "abi/program_contents.hpp"

namespace weft {

// Writes a unit's source and headers to a folder of their own within `parent`, and returns that.
std::filesystem::path copySources(const Unit& unit, const std::string& parent);

// Where in such a folder the file of this name is.
std::filesystem::path placeWithin(const std::filesystem::path& folder, const std::string& name);

}  // namespace weft
