#include "cli/command.hpp"

#include <getopt.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <charconv>
#include <cstdlib>

#include "core/settings.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

constexpr Option kDeviceOptions[] = {
    {"gpu", nullptr, "Answer as a GPU: warps of 32, groups of 256, 32K of local and 64K of constant memory"},
    {"imitate", "CARD", "Also have the limits and the texture filter of this GPU: nvidia", "WEFT_IMITATE"},
    {"seed", "N", "With --imitate, choose other stale memory and another order of groups", "WEFT_SEED"},
    {"opencl", "VERSION", "Answer as OpenCL 1.2 or 3.0 and refuse what is later, not as 3.1", "WEFT_OPENCL"},
    {"max-group-size", "N", "Allow at most N work-items in a group", "WEFT_MAX_GROUP_SIZE"},
    {"max-local-memory", "BYTES", "Lower the local memory; BYTES may end in K or M", "WEFT_MAX_LOCAL_MEMORY"},
    {"max-constant-memory", "BYTES", "Lower the size of a constant buffer", "WEFT_MAX_CONSTANT_MEMORY"},
    {"threads", "N", "Run kernels on N threads", "WEFT_THREADS"},
    {"width", "N", "Put at most N work-items in a vector", "WEFT_WIDTH"},
    {"log", "TOPIC,...", "Print errors, build, ir or asm on standard error", "WEFT_LOG"},
};

constexpr std::pair<const char*, const char*> kGpuSettings[] = {{"WEFT_DEVICE_TYPE", "gpu"},
                                                                {"WEFT_MAX_GROUP_SIZE", "256"},
                                                                {"WEFT_MAX_LOCAL_MEMORY", "32K"},
                                                                {"WEFT_MAX_CONSTANT_MEMORY", "64K"}};

constexpr int kFirstCode = 256;  // of the options that have no letter
constexpr int kOperand = 1;

// The options as getopt_long takes them.
struct Grammar {
  explicit Grammar(const Command& command)
      : options(command.allOptions()), letters(command.operands == kApplication ? "+:" : "-:") {
    for (const Option& known : options) {
      const int code = known.letter != 0 ? known.letter : kFirstCode + static_cast<int>(names.size());
      names.push_back({known.name, known.value ? required_argument : no_argument, nullptr, code});
      if (known.letter != 0) letters += concat(known.letter, known.value ? ":" : "");
    }
    names.emplace_back();
  }

  const Option* find(int code) const {
    const size_t index = std::ranges::find(names, code, &option::val) - names.begin();
    return index < options.size() ? &options[index] : nullptr;
  }

  std::vector<Option> options;
  std::vector<option> names;
  std::string letters;
};

void requireOperands(const Command& command, const Words& operands) {
  const bool runsApplication = command.operands == kApplication;
  const size_t wanted = command.operands.empty() ? 0
                        : runsApplication        ? 1
                                                 : 1 + std::ranges::count(command.operands, ' ');
  if (operands.size() < wanted)
    throw UsageError(runsApplication ? "name the application to run"
                     : wanted == 1   ? concat(command.operands, " is missing")
                                     : concat("give both of ", command.operands));
  if (operands.size() > wanted && !runsApplication) throw UsageError("unexpected argument '" + operands[wanted] + "'");
}

}  // namespace

std::vector<Option> Command::allOptions() const {
  std::vector<Option> all = options;
  if (takesDeviceOptions) all.insert(all.end(), std::begin(kDeviceOptions), std::end(kDeviceOptions));
  all.push_back({"help", nullptr, "Print this help", nullptr, 'h'});
  return all;
}

std::vector<char*> argumentVector(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Invocation::Invocation(const Command& command, const Words& words) {
  const Grammar grammar(command);
  std::vector<char*> line = argumentVector(words);
  line.insert(line.begin(), const_cast<char*>(command.name));
  const int count = line.size() - 1;
  opterr = optind = 0;
  for (int code = 0;
       (code = getopt_long(count, line.data(), grammar.letters.c_str(), grammar.names.data(), nullptr)) != -1;) {
    const Option* known = grammar.find(code == ':' || code == '?' ? optopt : code);
    if (code == kOperand)
      operands_.emplace_back(optarg);
    else if (!known)
      throw UsageError(
          concat('\'', optopt != 0 ? concat('-', static_cast<char>(optopt)) : line[optind - 1], "' is not an option"));
    else if (code == '?')
      throw UsageError(concat("--", known->name, " takes no value"));
    else if (code == ':' || (known->value && *optarg == '\0'))
      throw UsageError(concat("--", known->name, " needs a value: ", known->value));
    else
      given_.emplace_back(*known, known->value ? optarg : "");
  }
  operands_.insert(operands_.end(), line.begin() + optind, line.begin() + count);
  if (!has("help")) requireOperands(command, operands_);
}

Words Invocation::values(std::string_view option) const {
  Words found;
  for (const auto& [known, value] : given_)
    if (known.name == option) found.push_back(value);
  return found;
}

std::string Invocation::value(std::string_view option, const std::string& fallback) const {
  const Words found = values(option);
  return found.empty() ? fallback : found.back();
}

std::array<size_t, 3> Invocation::triple(std::string_view option, size_t least, size_t most) const {
  const std::string text = value(option);
  std::array numbers{least, least, least};
  const char* next = text.c_str();
  for (size_t& number : numbers) {
    const auto [end, error] = std::from_chars(next, text.c_str() + text.size(), number);
    if (error != std::errc() || number < least || number > most) break;
    if (*end == '\0') return numbers;
    if (*end != ',') break;
    next = end + 1;
  }
  throw UsageError(concat("--", option, ' ', text, " is not valid: give one to three numbers from ", least, " to ",
                          most, ", joined by commas"));
}

void Invocation::exportSettings() const {
  if (has("gpu") && !has("imitate"))
    for (const auto& [variable, value] : kGpuSettings) setenv(variable, value, 1);
  for (const auto& [known, value] : given_) {
    if (!known.variable) continue;
    // A list grows with each use of its option.
    std::string text = value;
    if (std::string_view(known.value).ends_with(",...")) text = boost::join(values(known.name), ",");
    setenv(known.variable, text.c_str(), 1);
    if (const std::string good = goodValuesIfBad(known.variable); !good.empty())
      throw UsageError(concat("--", known.name, ' ', text, " is not valid: give ", good));
  }
}

}  // namespace weft::cli
