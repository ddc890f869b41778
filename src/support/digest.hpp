#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace weft {

// Tells contents apart, and shows damage. It is no defence against someone who sets out to forge one.
using Digest = std::array<uint64_t, 2>;

inline Digest digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

// Sixteen hexadecimal digits.
inline std::string shortName(const Digest& digest) {
  std::string name(16, '0');
  std::snprintf(name.data(), name.size() + 1, "%016" PRIx64, digest[0]);
  return name;
}

}  // namespace weft
