// OpenCL C's scalar types as data, so that one loop can test them all.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace weft::test {

// Holds every value of every type exactly.
using Number = long double;

enum class Rounding { kNearestEven, kTowardZero, kUp, kDown };

struct Type {
  enum Kind { kSigned, kUnsigned, kReal };

  const char* name;
  Kind kind;
  int bits;

  bool isReal() const { return kind == kReal; }
  size_t bytes() const { return bits / 8; }
  Number lowest() const;
  Number highest() const;
  Number smallestNormal() const;
  Number epsilon() const;

  Number wrap(__int128 value) const;
  Number saturate(Number value) const;
  Number round(Number value, Rounding rounding = Rounding::kNearestEven) const;

  Number read(const unsigned char* from) const;
  void write(Number value, unsigned char* to) const;

  bool operator==(const Type& other) const { return kind == other.kind && bits == other.bits; }
};

inline constexpr Type kChar{"char", Type::kSigned, 8};
inline constexpr Type kUchar{"uchar", Type::kUnsigned, 8};
inline constexpr Type kShort{"short", Type::kSigned, 16};
inline constexpr Type kUshort{"ushort", Type::kUnsigned, 16};
inline constexpr Type kInt{"int", Type::kSigned, 32};
inline constexpr Type kUint{"uint", Type::kUnsigned, 32};
inline constexpr Type kLong{"long", Type::kSigned, 64};
inline constexpr Type kUlong{"ulong", Type::kUnsigned, 64};
inline constexpr Type kHalf{"half", Type::kReal, 16};
inline constexpr Type kFloat{"float", Type::kReal, 32};
inline constexpr Type kDouble{"double", Type::kReal, 64};

inline constexpr Type kIntegers[] = {kChar, kUchar, kShort, kUshort, kInt, kUint, kLong, kUlong};
inline constexpr Type kReals[] = {kHalf, kFloat, kDouble};
inline constexpr Type kTypes[] = {kChar, kUchar, kShort, kUshort, kInt, kUint, kLong, kUlong, kHalf, kFloat, kDouble};

struct RoundingSuffix {
  const char* text;
  Rounding rounding;
};
inline constexpr RoundingSuffix kRoundingSuffixes[] = {{"_rte", Rounding::kNearestEven},
                                                       {"_rtz", Rounding::kTowardZero},
                                                       {"_rtp", Rounding::kUp},
                                                       {"_rtn", Rounding::kDown}};

Type integerType(Type::Kind kind, int bits);
Number roundToWhole(Number value, Rounding rounding);

// Seeded values for a function's argument number `position`: special ones first, paired with each other across
// positions, then the limits and ties of every type, then random ones.
std::vector<Number> sampleValues(const Type& type, size_t position, size_t count);

std::string show(Number value);

}  // namespace weft::test
