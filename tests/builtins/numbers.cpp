#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>

#include "numbers.hpp"

namespace weft::test {
namespace {

int significandBits(const Type& type) { return type.bits == 16 ? 11 : type.bits == 32 ? 24 : 53; }
int maxExponent(const Type& type) { return type.bits == 16 ? 15 : type.bits == 32 ? 127 : 1023; }

template <class T>
Number readAs(const unsigned char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return static_cast<Number>(value);
}

template <class T>
void writeAs(T value, unsigned char* to) {
  std::memcpy(to, &value, sizeof value);
}

std::vector<Number> specialValues(const Type& type) {
  if (type.isReal()) {
    const Number tiny = type.smallestNormal() * type.epsilon();
    return {0.0L, -0.0L, 1, -1, 0.5, tiny, -tiny, type.smallestNormal(), type.highest(), -INFINITY, INFINITY, NAN};
  }
  const auto top = static_cast<__int128>(type.highest());
  const __int128 root = __int128{1} << type.bits / 2;
  std::vector<Number> values;
  for (const __int128 value :
       std::initializer_list<__int128>{0, 1, 2, -1, -2, top - 1, top, top + 1, top + 2, root, root - 1, -root})
    values.push_back(type.wrap(value));
  return values;
}

// Where some conversion overflows or has a tie to break, with the neighbours on either side.
std::vector<Number> boundaryValues(const Type& type) {
  std::vector<Number> points{1.5, 2.5, 65520, 0x1p-25L, 0x3p-25L, 0x1p-14L, 0x1p-150L, 0x1.ffffffp127L};
  for (const int exponent : {7, 8, 15, 16, 31, 32, 63, 64}) {
    points.push_back(std::ldexp(1.0L, exponent));
    points.push_back(std::ldexp(1.0L, exponent) - 0.5L);
  }
  for (const Number tie : {0x1p-11L, 0x3p-11L, 0x1p-24L, 0x3p-24L, 0x1p-53L})
    points.push_back(std::ldexp(1 + tie, type.isReal() ? 0 : type.bits - 2));

  std::vector<Number> values;
  for (const Number point : points)
    for (const int sign : {1, -1})
      for (const int step : {-1, 0, 1})
        values.push_back(type.isReal() ? type.round(sign * point * (1 + step * type.epsilon()))
                                       : type.saturate(std::trunc(sign * point) + step));
  return values;
}

Number randomValue(const Type& type, std::mt19937_64& random) {
  const uint64_t bits = random();
  if (random() % 2) return type.read(reinterpret_cast<const unsigned char*>(&bits));
  const auto whole = static_cast<int64_t>(bits);
  if (!type.isReal()) return type.wrap(whole >> (63 - random() % type.bits));
  return type.round(std::ldexp(static_cast<Number>(whole), static_cast<int>(random() % 40) - 83));
}

}  // namespace

Number Type::lowest() const { return isReal() ? -highest() : kind == kSigned ? -highest() - 1 : 0; }

Number Type::highest() const {
  return isReal() ? std::ldexp(2 - epsilon(), maxExponent(*this)) : std::ldexp(1.0L, bits - (kind == kSigned)) - 1;
}

Number Type::smallestNormal() const { return std::ldexp(1.0L, 1 - maxExponent(*this)); }
Number Type::epsilon() const { return std::ldexp(1.0L, 1 - significandBits(*this)); }

Number Type::wrap(__int128 value) const {
  const uint64_t shifted = static_cast<uint64_t>(value) << (64 - bits);
  if (kind == kSigned) return static_cast<Number>(static_cast<int64_t>(shifted) >> (64 - bits));
  return static_cast<Number>(shifted >> (64 - bits));
}

Number Type::saturate(Number value) const { return std::isnan(value) ? 0 : std::clamp(value, lowest(), highest()); }

Number Type::round(Number value, Rounding rounding) const {
  if (value == 0 || !std::isfinite(value)) return value;
  const Number step = std::ldexp(epsilon(), std::max(std::ilogb(value), 1 - maxExponent(*this)));
  const Number rounded = roundToWhole(value / step, rounding) * step;
  if (std::fabs(rounded) <= highest()) return rounded;
  const bool outward = rounding == Rounding::kNearestEven || rounding == (value > 0 ? Rounding::kUp : Rounding::kDown);
  return std::copysign(outward ? INFINITY : highest(), value);
}

Number Type::read(const unsigned char* from) const {
  if (isReal()) return bits == 16 ? readAs<_Float16>(from) : bits == 32 ? readAs<float>(from) : readAs<double>(from);
  uint64_t word = 0;
  std::memcpy(&word, from, bytes());
  return wrap(word);
}

void Type::write(Number value, unsigned char* to) const {
  if (!isReal()) {
    const auto word = static_cast<uint64_t>(static_cast<__int128>(value));
    std::memcpy(to, &word, bytes());
  } else if (bits == 16) {
    writeAs(static_cast<_Float16>(static_cast<float>(value)), to);
  } else if (bits == 32) {
    writeAs(static_cast<float>(value), to);
  } else {
    writeAs(static_cast<double>(value), to);
  }
}

Type integerType(Type::Kind kind, int bits) { return *std::ranges::find(kIntegers, Type{"", kind, bits}); }

Number roundToWhole(Number value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kTowardZero: return std::trunc(value);
    case Rounding::kUp: return std::ceil(value);
    case Rounding::kDown: return std::floor(value);
    default: return std::nearbyint(value);
  }
}

std::vector<Number> sampleValues(const Type& type, size_t position, size_t count) {
  const std::vector<Number> special = specialValues(type);
  const size_t n = special.size();
  std::vector<Number> values;
  values.reserve(n * n);
  for (size_t i = 0; i < n * n; ++i) values.push_back(special[(position == 1 ? i / n : i + i / n * position) % n]);

  std::mt19937_64 random(position);
  std::vector<Number> boundaries = boundaryValues(type);
  std::ranges::shuffle(boundaries, random);
  values.insert(values.end(), boundaries.begin(), boundaries.end());
  while (values.size() < count) values.push_back(randomValue(type, random));
  values.resize(count);
  return values;
}

std::string show(Number value) {
  char text[64];
  std::snprintf(text, sizeof text, "%.21Lg", value);
  return text;
}

}  // namespace weft::test
