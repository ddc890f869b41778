// What the checker remembers of the few values in private and local memory that are unset, or not finite.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace weft::check {

class CarriedMarks {
 public:
  struct Spot {
    uint32_t object;
    uint64_t item;  // 0 in local memory
    uint64_t offset;

    auto operator<=>(const Spot&) const = default;
  };

  struct Mark {
    uint64_t offset;  // from the spot that was asked about
    uint64_t bytes;
    uint64_t value;
  };

  bool isEmpty() const { return marks_.empty(); }
  void clear() { marks_.clear(); }

  // Of the marks that start within these bytes.
  void erase(Spot start, uint64_t bytes);
  std::vector<Mark> within(Spot start, uint64_t bytes) const;

  // A mark may lie within a longer one, which it then hides.
  void add(Spot start, uint64_t bytes, uint64_t value);
  // The mark that holds the byte. Its offset is that of the byte within it.
  std::optional<Mark> at(Spot spot) const;

 private:
  struct Entry {
    uint64_t bytes;
    uint64_t value;
  };

  std::multimap<Spot, Entry> marks_;
};

}  // namespace weft::check
