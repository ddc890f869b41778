#include "core/cache_files.hpp"

#include <boost/algorithm/hex.hpp>
#include <filesystem>
#include <iterator>

#include "support/own_file.hpp"

namespace weft {

std::string cacheEntryName(std::string_view key) {
  std::string name(kCacheEntryPrefix);
  boost::algorithm::hex_lower(key.begin(), key.end(), std::back_inserter(name));
  return name;
}

bool isCacheEntryName(std::string_view name) {
  return name.size() == kCacheEntryPrefix.size() + 2 * kCacheKeyBytes && name.starts_with(kCacheEntryPrefix) &&
         name.find_first_not_of("0123456789abcdef", kCacheEntryPrefix.size()) == std::string_view::npos;
}

std::vector<CacheFile> listCacheEntries(const std::string& folder, std::error_code& error) {
  std::vector<CacheFile> entries;
  std::string key(kCacheKeyBytes, '\0');
  for (std::filesystem::directory_iterator next(folder, error), end; !error && next != end; next.increment(error)) {
    const std::string name = next->path().filename();
    if (!isCacheEntryName(name)) continue;
    const OwnFile file(next->path(), O_RDONLY | O_NOATIME);  // listing must not count as a use of the entry
    if (file && file.read(key) && cacheEntryName(key) == name)
      entries.push_back({next->path(), static_cast<uint64_t>(file.status().st_size), file.status().st_atime});
  }
  return entries;
}

}  // namespace weft
