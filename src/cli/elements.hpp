// A buffer's bytes as numbers, by the name of its argument's type.
#pragma once

#include <string>
#include <string_view>

namespace weft::cli {

struct ScalarType {
  std::string_view name;
  size_t bytes;
  char kind;  // as NumPy has it: 'i', 'u' or 'f'
  double (*value)(const char*);
  std::string (*show)(const char*);
};

struct ElementType {
  ScalarType scalar;
  unsigned components = 1;
  bool isKnown = true;  // else it is taken as bytes

  // A 3-vector takes the room of four.
  size_t bytes() const { return scalar.bytes * (components == 3 ? 4 : components); }
};

// Of a name such as "float4" or "float4*".
ElementType elementTypeOf(std::string_view name);

// Gathers the least and the greatest of some numbers, and counts the NaNs.
class NumberRange {
 public:
  void add(double number);
  // Such as "-1 to 2.5, 3 NaN".
  std::string text() const;

 private:
  double least_ = 0;
  double most_ = 0;
  size_t numbers_ = 0;
  size_t nans_ = 0;
};

NumberRange rangeOf(const ElementType& type, std::string_view bytes);

// A file for numpy.load, with a row for each element of a vector type.
std::string npyOf(const ElementType& type, std::string_view bytes);

}  // namespace weft::cli
