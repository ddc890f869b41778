// Follows which work-items of a warp store to one place in one step. Running in step orders all else, but not those.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "abi/device_limits.hpp"

namespace weft::check {

class WarpStores {
 public:
  struct Store {
    uint64_t item = 0;
    uint32_t object = 0;
    uint64_t offset = 0;
    size_t value = 0;  // a hash of the bytes
  };

  // For every access, with its linear local id. Returns an earlier store to the same place in the same step.
  std::optional<Store> note(uint64_t localId, uint32_t site, const std::optional<Store>& store);
  void clear() { warps_.clear(); }

 private:
  struct Warp {
    uint32_t site = UINT32_MAX;
    uint32_t arrived = 0;  // the lanes that have taken this step
    std::array<Store, kWarpSize> stores;
  };

  std::vector<Warp> warps_;
};

}  // namespace weft::check
