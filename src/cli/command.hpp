// What a subcommand of `weft` is. Parsing, help and the manual page all work from these descriptions.
#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

using Words = std::vector<std::string>;

// Ends the command with its usage line and exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  const char* name;
  const char* value;  // what help calls its value; null if it takes none
  const char* help;
  const char* variable = nullptr;  // the setting that gets the value
  char letter = 0;
};

struct Example {
  const char* line;
  const char* effect;
};

class Invocation;

inline constexpr std::string_view kApplication = "[--] APP [ARGUMENT...]";

struct Command {
  const char* name;
  // With kApplication, options end at the first word that is none. Otherwise its words stand among the options.
  std::string_view operands;
  const char* summary;
  const char* description;
  std::initializer_list<Option> options;
  bool takesDeviceOptions;
  std::initializer_list<Example> examples;
  // Returns the exit status, or throws.
  int (*run)(const Invocation&);

  // Its own, then those of the device, then --help.
  std::vector<Option> allOptions() const;
};

std::span<const Command* const> allCommands();

class Invocation {
 public:
  // `words` follow the command's name. Throws UsageError.
  Invocation(const Command& command, const Words& words);

  bool has(std::string_view option) const { return !values(option).empty(); }
  // The last one given.
  std::string value(std::string_view option, const std::string& fallback = {}) const;
  Words values(std::string_view option) const;
  // X[,Y[,Z]], where those left out are `least`. Throws UsageError.
  std::array<size_t, 3> triple(std::string_view option, size_t least, size_t most) const;
  const Words& operands() const { return operands_; }

  // Puts the options that stand for settings into the environment. Throws UsageError for a value that Weft would
  // refuse.
  void exportSettings() const;

 private:
  std::vector<std::pair<Option, std::string>> given_;
  Words operands_;
};

// Null-terminated, and pointing into `words`.
std::vector<char*> argumentVector(const Words& words);

}  // namespace weft::cli
