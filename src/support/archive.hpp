// The encoding of program binaries, cache entries and captures. Numbers are little-endian and as wide as their type; a
// string or a vector is a 64-bit count, then its elements; a struct is its fields, in order.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "support/fields.hpp"

namespace weft {

static_assert(std::endian::native == std::endian::little);

class ArchiveWriter {
 public:
  template <class... Values>
  void write(const Values&... values) {
    (writeOne(values), ...);
  }

  std::string take() { return std::move(bytes_); }

 private:
  template <class T>
  void writeOne(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      writeOne(uint64_t{value.size()});
      bytes_ += value;
    } else if constexpr (requires { value.begin(); }) {
      if constexpr (!requires { std::tuple_size<T>::value; }) writeOne(uint64_t{value.size()});
      for (const auto& element : value) writeOne(element);
    } else {
      std::apply([this](const auto&... fields) { this->write(fields...); }, fieldsOf(value));
    }
  }

  std::string bytes_;
};

template <class... Values>
std::string archive(const Values&... values) {
  ArchiveWriter writer;
  writer.write(values...);
  return writer.take();
}

// Takes any bytes at all. A std::string_view that it reads points into them.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  // False if the bytes end first.
  template <class... Values>
  bool read(Values&... values) {
    return (readOne(values) && ...);
  }

  std::string_view rest() const { return rest_; }

 private:
  template <class T>
  bool readOne(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      uint8_t byte = 0;
      const bool complete = readOne(byte);
      value = byte != 0;
      return complete;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      if (rest_.size() < sizeof value) return false;
      rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
      rest_.remove_prefix(sizeof value);
      return true;
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      uint64_t size = 0;
      if (!readOne(size) || size > rest_.size()) return false;
      value = rest_.substr(0, size);
      rest_.remove_prefix(size);
      return true;
    } else if constexpr (requires { value.emplace_back(); }) {
      // Grown as it is read, so that a false count cannot claim memory.
      uint64_t count = 0;
      bool complete = readOne(count);
      while (complete && value.size() < count) complete = readOne(value.emplace_back());
      return complete;
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      return std::apply([this](auto&... elements) { return this->read(elements...); }, value);
    } else {
      auto fields = fieldsOf(value);
      return readOne(fields);
    }
  }

  std::string_view rest_;
};

// True only if the values are all that the bytes hold.
template <class... Values>
bool unarchive(std::string_view bytes, Values&... values) {
  ArchiveReader reader(bytes);
  return reader.read(values...) && reader.rest().empty();
}

}  // namespace weft
