// Which files in the cache's folder are Weft's. The folder may hold the user's own, and other users'.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace weft {

// An entry's file starts with its key, and its name is this prefix and the key in hexadecimal.
inline constexpr std::string_view kCacheEntryPrefix = "llvmcache-";
inline constexpr size_t kCacheKeyBytes = 16;

std::string cacheEntryName(std::string_view key);
bool isCacheEntryName(std::string_view name);

struct CacheFile {
  std::string path;
  uint64_t bytes;
  int64_t lastUsed;  // in seconds
};

// The entries that Weft wrote for this user: both the name and the contents say so.
std::vector<CacheFile> listCacheEntries(const std::string& folder, std::error_code& error);

}  // namespace weft
