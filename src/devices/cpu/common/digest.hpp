#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::cpu {

// Tells contents apart, and shows damage. It is no defence against someone who sets out to forge one.
using Digest = std::array<uint64_t, 2>;

inline Digest digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

}  // namespace weft::cpu
