#include "cli/elements.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "support/archive.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

struct Half {};

template <class T>
auto numberAt(const char* bytes) {
  std::conditional_t<std::is_same_v<T, Half>, cl_half, T> number;
  std::memcpy(&number, bytes, sizeof number);
  if constexpr (std::is_same_v<T, Half>)
    return cl_half_to_float(number);
  else
    return number;
}

std::string shortest(auto number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
}

template <class T>
constexpr ScalarType scalar(std::string_view name, char kind, size_t bytes = sizeof(T)) {
  return {name, bytes, kind, [](const char* at) { return static_cast<double>(numberAt<T>(at)); },
          [](const char* at) { return shortest(numberAt<T>(at)); }};
}

constexpr ScalarType kScalarTypes[] = {
    scalar<uint8_t>("uchar", 'u'),   scalar<int8_t>("char", 'i'),    scalar<int16_t>("short", 'i'),
    scalar<uint16_t>("ushort", 'u'), scalar<int32_t>("int", 'i'),    scalar<uint32_t>("uint", 'u'),
    scalar<int64_t>("long", 'i'),    scalar<uint64_t>("ulong", 'u'), scalar<float>("float", 'f'),
    scalar<double>("double", 'f'),   scalar<Half>("half", 'f', 2)};

// A float's digits, if it is one.
std::string show(double number) {
  const auto narrow = static_cast<float>(number);
  if (std::abs(number) < 0x1p53 && number == std::trunc(number)) return concat(static_cast<int64_t>(number));
  return narrow == number ? shortest(narrow) : shortest(number);
}

}  // namespace

ElementType elementTypeOf(std::string_view name) {
  if (name.ends_with('*')) name.remove_suffix(1);
  if (name.starts_with("atomic_")) name.remove_prefix(std::strlen("atomic_"));
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  const ScalarType* type = std::ranges::find(kScalarTypes, name.substr(0, digits), &ScalarType::name);
  unsigned components = 1;
  std::from_chars(name.begin() + digits, name.end(), components);
  if (type == std::end(kScalarTypes) || components < 1 || components > 16) return {kScalarTypes[0], 1, false};
  return {*type, components};
}

void NumberRange::add(double number) {
  if (std::isnan(number)) {
    ++nans_;
    return;
  }
  least_ = numbers_ == 0 ? number : std::min(least_, number);
  most_ = numbers_++ == 0 ? number : std::max(most_, number);
}

std::string NumberRange::text() const {
  return concat(numbers_ != 0 ? concat(show(least_), " to ", show(most_)) : "", numbers_ != 0 && nans_ != 0 ? ", " : "",
                nans_ != 0 ? concat(nans_, " NaN") : "");
}

NumberRange rangeOf(const ElementType& type, std::string_view bytes) {
  NumberRange range;
  for (size_t start = 0; type.isKnown && start + type.bytes() <= bytes.size(); start += type.bytes())
    for (unsigned component = 0; component < type.components; ++component)
      range.add(type.scalar.value(&bytes[start + component * type.scalar.bytes]));
  return range;
}

std::string npyOf(const ElementType& type, std::string_view bytes) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr size_t kAlignment = 64;
  const bool hasRows = type.components > 1 && bytes.size() % type.bytes() == 0;
  const size_t step = hasRows ? type.bytes() : type.scalar.bytes;
  const size_t count = bytes.size() / step;
  std::string header =
      concat("{'descr': '<", type.scalar.kind, type.scalar.bytes, "', 'fortran_order': False, 'shape': (", count, ',',
             hasRows ? concat(' ', type.components) : "", "), }");
  header.append(-(kMagic.size() + sizeof(uint16_t) + header.size() + 1) % kAlignment, ' ') += '\n';
  std::string file = concat(kMagic, archive(static_cast<uint16_t>(header.size())), header);
  for (size_t index = 0; index < count; ++index)
    file += bytes.substr(index * step, hasRows ? type.components * type.scalar.bytes : step);
  return file;
}

}  // namespace weft::cli
