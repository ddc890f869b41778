#include "cli/cache_folder.hpp"

#include <filesystem>
#include <vector>

#include "cli/table.hpp"
#include "core/cache_files.hpp"
#include "core/settings.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

std::vector<CacheFile> entries() {
  const std::string& folder = settings().cacheDirectory;
  std::error_code error;
  std::vector<CacheFile> found = listCacheEntries(folder, error);
  if (error && error != std::errc::no_such_file_or_directory) throw std::system_error(error, "cannot list " + folder);
  return found;
}

}  // namespace

std::string describeCache() {
  if (settings().cacheDirectory.empty()) return "The cache is off; WEFT_CACHE=DIR turns it on";
  const std::vector<CacheFile> found = entries();
  uint64_t bytes = 0;
  for (const CacheFile& entry : found) bytes += entry.bytes;
  return concat(settings().cacheDirectory, ": ", counted(found.size(), "entry", "entries"), ", ", (bytes + 1023) >> 10,
                " KiB");
}

size_t clearCache() {
  size_t removed = 0;
  for (const CacheFile& entry : entries()) {
    std::error_code error;
    removed += fs::remove(entry.path, error);
    if (error) throw std::system_error(error, "cannot remove " + entry.path);
  }
  return removed;
}

}  // namespace weft::cli
