#include "tools/check/warp_stores.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace weft::check {

std::optional<WarpStores::Store> WarpStores::note(uint64_t localId, uint32_t site, const std::optional<Store>& store) {
  warps_.resize(std::max(warps_.size(), localId / kWarpSize + 1));
  Warp& warp = warps_[localId / kWarpSize];
  const uint32_t bit = 1U << localId % kWarpSize;
  if (std::exchange(warp.site, site) != site || (warp.arrived & bit)) warp.arrived = 0;
  const uint32_t earlier = std::exchange(warp.arrived, warp.arrived | bit);
  if (!store) return std::nullopt;
  warp.stores[localId % kWarpSize] = *store;
  for (uint32_t left = earlier; left != 0; left &= left - 1)
    if (const Store& other = warp.stores[std::countr_zero(left)];
        other.object == store->object && other.offset == store->offset)
      return other;
  return std::nullopt;
}

}  // namespace weft::check
