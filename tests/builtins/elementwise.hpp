// Checks functions that work component by component against references on the host.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "numbers.hpp"

namespace weft::test {

struct Operands {
  Number a = 0;
  Number b = 0;
  Number c = 0;
};

struct Expected {
  Expected(Number value, Number tolerance = 0) : value(value), tolerance(tolerance) {}

  Number value;
  Number tolerance;  // with none, even the sign of a zero must match
};

// No value means that the specification leaves the result open.
using Reference = std::function<std::optional<Expected>(const Operands&)>;

struct Case {
  std::string expression;  // of a, b and c; each $ becomes the number of components
  Type result;
  std::vector<Type> arguments;
  Reference reference;
  std::string staysScalar = "";  // the arguments, by letter, that are scalars beside vectors
  std::string store = "vstore$";
  bool widensHalves = false;  // by loading them with vload_half
};

// Each case runs on scalars.
void expectOnScalars(const std::vector<Case>& cases, const std::string& options = "");

// Each case runs on vectors of one size; the sizes take turns.
void expectOnVectors(const std::vector<Case>& cases);

// The text with each key replaced by its value.
std::string substitute(std::string text, std::initializer_list<std::pair<std::string, std::string>> replacements);

}  // namespace weft::test
