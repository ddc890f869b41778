#include "cli/cache_folder.hpp"

#include <filesystem>
#include <vector>

#include "cli/table.hpp"
#include "core/cache_names.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries() {
  const std::string& folder = settings().cacheDirectory;
  std::error_code error;
  const fs::directory_iterator files(folder, error);
  if (error && error != std::errc::no_such_file_or_directory) throw std::system_error(error, "cannot list " + folder);
  std::vector<fs::path> found;
  for (const fs::directory_entry& file : files)
    if (file.path().filename().string().starts_with(kCacheEntryPrefix) && file.is_regular_file(error))
      found.push_back(file);
  return found;
}

}  // namespace

std::string describeCache() {
  if (settings().cacheDirectory.empty()) return "The cache is off; WEFT_CACHE=DIR turns it on";
  const std::vector<fs::path> found = entries();
  uintmax_t bytes = 0;
  for (const fs::path& entry : found) {
    std::error_code pruned;
    if (const uintmax_t size = fs::file_size(entry, pruned); !pruned) bytes += size;
  }
  return concat(settings().cacheDirectory, ": ", counted(found.size(), "entry", "entries"), ", ", (bytes + 1023) >> 10,
                " KiB");
}

size_t clearCache() {
  size_t removed = 0;
  for (const fs::path& entry : entries()) {
    std::error_code error;
    removed += fs::remove(entry, error);
    if (error) throw std::system_error(error, "cannot remove " + entry.string());
  }
  return removed;
}

}  // namespace weft::cli
