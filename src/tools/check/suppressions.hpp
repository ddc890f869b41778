// WEFT_SUPPRESS: findings that the user does not want to see.
#pragma once

#include <string>
#include <vector>

#include "tools/check/finding.hpp"

namespace weft::check {

class Suppressions {
 public:
  // An empty path has no rules. Nor has a bad file, which gets one line on standard error.
  explicit Suppressions(const std::string& path);

  bool match(const Finding& finding) const;

 private:
  struct Rule {
    std::string kind;
    std::string name;
    uint32_t line = 0;  // 0 for any
  };

  static std::vector<Rule> read(const std::string& path);

  std::vector<Rule> rules_;
};

}  // namespace weft::check
