// What each fuzz target defines. Its samples are code, so they follow the formats that are private to a build.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::fuzz {

// A seed, or an input that once did harm.
struct Sample {
  const char* name;
  bool isAccepted;
  std::string input;
};

std::vector<Sample> samples();

// Hands any bytes to Weft, and tells whether it took them. Aborts if it breaks a promise.
bool accepts(std::string_view input);

}  // namespace weft::fuzz
