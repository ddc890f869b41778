#pragma once

#include <string>
#include <string_view>

namespace weft::cli {

// Adds a suppression rule for each finding in `report`, which holds the checker's JSON lines, to the file at `path`.
// A new file starts with the rules of the one `inUse`, if that is not empty. Returns how many rules were new.
size_t writeBaseline(const std::string& path, const std::string& inUse, std::string_view report);

}  // namespace weft::cli
