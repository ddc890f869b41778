// Results of the compiler, kept from one process to the next. Whatever goes wrong here only costs a compile.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/settings.hpp"
#include "devices/cpu/client/compiler_process.hpp"
#include "support/archive.hpp"
#include "support/digest.hpp"

namespace weft::cpu {

class CacheEntry {
 public:
  // The inputs must be all that the result depends on, besides the compiler itself.
  template <class... Inputs>
  explicit CacheEntry(std::string_view kind, const Inputs&... inputs) {
    if (!settings().cacheDirectory.empty()) key_ = digestOf(archive(compilerId(), kind, inputs...));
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
