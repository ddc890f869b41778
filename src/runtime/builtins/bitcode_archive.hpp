// The form in which the library is embedded: many small bitcode modules behind a sorted index of their symbols.
// It holds offsets, not pointers, so loading Weft neither relocates nor reads it. It never leaves the build that made
// it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

namespace weft::builtins {

// An archive is a uint32_t count, that many Entry records sorted by symbol, then the bytes that they refer to.
class Archive {
 public:
  struct Extent {
    uint32_t offset;
    uint32_t size;
  };
  struct Entry {
    Extent symbol;
    Extent module;
  };

  explicit Archive(const char* bytes) : bytes_(bytes) {}

  std::span<const Entry> entries() const {
    return {reinterpret_cast<const Entry*>(bytes_ + sizeof(uint32_t)), *reinterpret_cast<const uint32_t*>(bytes_)};
  }

  std::string_view read(Extent extent) const { return {bytes_ + extent.offset, extent.size}; }

  // The bitcode of the module that defines `symbol`, or nothing.
  std::string_view find(std::string_view symbol) const {
    const auto all = entries();
    const auto found =
        std::ranges::lower_bound(all, symbol, {}, [&](const Entry& entry) { return read(entry.symbol); });
    return found != all.end() && read(found->symbol) == symbol ? read(found->module) : std::string_view{};
  }

 private:
  const char* bytes_;
};

Archive embeddedArchive();

}  // namespace weft::builtins
