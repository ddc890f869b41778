// Results of the compiler, kept from one process to the next. Whatever goes wrong here only costs a compile.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/archive.hpp"
#include "core/settings.hpp"
#include "devices/cpu/common/build_id.hpp"
#include "devices/cpu/common/digest.hpp"

namespace weft::cpu {

class CacheEntry {
 public:
  // The inputs must be all that the result depends on, besides the build of Weft.
  template <class... Inputs>
  explicit CacheEntry(std::string_view kind, const Inputs&... inputs) {
    if (!settings().cacheDirectory.empty() && !buildId().empty()) key_ = digestOf(archive(buildId(), kind, inputs...));
  }

  template <class T>
  std::optional<T> load() const {
    const std::optional<std::string> bytes = read();
    T value;
    if (!bytes || !unarchive(*bytes, value)) return std::nullopt;
    return value;
  }

  template <class T>
  void store(const T& value) const {
    if (key_) write(archive(value));
  }

 private:
  std::string path() const;
  std::optional<std::string> read() const;
  void write(std::string_view payload) const;

  std::optional<Digest> key_;  // none if there is no cache
};

}  // namespace weft::cpu
