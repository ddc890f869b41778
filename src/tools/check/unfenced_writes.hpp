// A work-item's writes to read_write images since its last fence for images. On a GPU its own reads may miss them.
#pragma once

#include <map>
#include <optional>

#include "tools/check/incidents.hpp"

namespace weft::check {

class UnfencedWrites {
 public:
  void add(Actor actor, const std::byte* texel) { sites_[{actor.item, texel}] = actor.site; }

  std::optional<Actor> find(uint64_t item, const std::byte* texel) const {
    const auto write = sites_.find({item, texel});
    return write == sites_.end() ? std::nullopt : std::optional(Actor{write->second, item});
  }

  void fence(uint64_t item) { sites_.erase(firstOf(item), firstOf(item + 1)); }
  void clear() { sites_.clear(); }
  bool hasOthersThan(uint64_t item) const { return !sites_.empty() && sites_.begin()->first.first != item; }

 private:
  using Sites = std::map<std::pair<uint64_t, const std::byte*>, uint32_t>;

  Sites::iterator firstOf(uint64_t item) { return sites_.lower_bound({item, nullptr}); }

  Sites sites_;  // by work-item and texel
};

}  // namespace weft::check
