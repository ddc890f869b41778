#include "abi/build_options.hpp"

#include <llvm/ADT/STLExtras.h>

#include <iomanip>
#include <sstream>

#include "abi/option_words.hpp"

namespace weft {
namespace {

enum class Effect : uint8_t {
  None,
  PassToClang,
  Unoptimized,
  ArgInfo,
  FlushDenormals,
  WarningsAreErrors,
  CreateLibrary,
  EnableLinkOptions
};
enum class Scope : uint8_t { Compiling, Linking, Both };

struct Flag {
  llvm::StringLiteral name;
  Scope scope;
  Effect effect;
};

// Flags without an effect either allow what Weft gains nothing from, or ask for what it always does.
constexpr Flag kFlags[] = {
    {"-cl-single-precision-constant", Scope::Compiling, Effect::PassToClang},
    {"-cl-denorms-are-zero", Scope::Both, Effect::FlushDenormals},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Scope::Both, Effect::None},
    {"-cl-opt-disable", Scope::Both, Effect::Unoptimized},
    {"-cl-strict-aliasing", Scope::Compiling, Effect::None},
    {"-cl-mad-enable", Scope::Both, Effect::PassToClang},
    {"-cl-no-signed-zeros", Scope::Both, Effect::PassToClang},
    {"-cl-no-signed-zeroes", Scope::Both, Effect::None},  // the 1.2 specification's spelling for the linker
    {"-cl-unsafe-math-optimizations", Scope::Both, Effect::PassToClang},
    {"-cl-finite-math-only", Scope::Both, Effect::PassToClang},
    {"-cl-fast-relaxed-math", Scope::Both, Effect::PassToClang},
    {"-cl-kernel-arg-info", Scope::Both, Effect::ArgInfo},
    {"-cl-uniform-work-group-size", Scope::Compiling, Effect::PassToClang},
    {"-cl-no-subgroup-ifp", Scope::Both, Effect::None},
    {"-w", Scope::Both, Effect::PassToClang},
    {"-Werror", Scope::Both, Effect::WarningsAreErrors},
    {"-g", Scope::Both, Effect::None},
    {"-O0", Scope::Both, Effect::Unoptimized},
    {"-O1", Scope::Both, Effect::None},
    {"-O2", Scope::Both, Effect::None},
    {"-O3", Scope::Both, Effect::None},
    {"-create-library", Scope::Linking, Effect::CreateLibrary},
    {"-enable-link-options", Scope::Linking, Effect::EnableLinkOptions},
};

constexpr llvm::StringLiteral kNvidiaOptions[] = {
    "-cl-nv-maxrregcount=", "-cl-nv-opt-level=", "-cl-nv-cstd=", "-cl-nv-arch",
    "-cl-nv-verbose",       "-nv-line-info",     "-nv-m64"};

// One that the device lacks is a valid option, with which the build fails.
constexpr llvm::StringLiteral kStandards[] = {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1"};

class OptionParser {
 public:
  OptionParser(BuildStep step, llvm::ArrayRef<std::string> words) : linking_(step == BuildStep::Link), words_(words) {}

  llvm::Expected<BuildOptions> parse() {
    while (!words_.empty())
      if (llvm::Error error = parseOption(words_.consume_front())) return error;
    if (options_.enableLinkOptions && !options_.createLibrary)
      return llvm::createStringError("-enable-link-options needs -create-library");
    return std::move(options_);
  }

 private:
  llvm::Error parseOption(llvm::StringRef word) {
    if (const Flag* flag = llvm::find_if(kFlags, [&](const Flag& f) { return f.name == word; });
        flag != std::end(kFlags))
      return apply(*flag);
    if (llvm::any_of(kNvidiaOptions, [&](llvm::StringRef name) {
          return name.ends_with("=") ? word.starts_with(name) : word == name;
        })) {
      options_.nvidiaOption = word;
      if (word == "-cl-nv-arch" && !words_.empty()) words_.consume_front();
      return llvm::Error::success();
    }
    if (linking_) return llvm::createStringError("'" + word + "' is not a linker option");
    if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) return parseWithValue(word);
    if (word.consume_front("-cl-std=")) return parseStandard(word);
    if (word.starts_with("-W") && !word.contains(',')) {
      options_.clangArguments.push_back(word.str());
      return llvm::Error::success();
    }
    return llvm::createStringError("'" + word + "' is not a compiler option" +
                                   (word.starts_with("-") ? "" : "; quote a value that has spaces in it"));
  }

  llvm::Error apply(const Flag& flag) {
    if (flag.scope == (linking_ ? Scope::Compiling : Scope::Linking))
      return llvm::createStringError("'" + flag.name + "' is " + (linking_ ? "not " : "only ") + "a linker option");
    switch (flag.effect) {
      case Effect::None: break;
      case Effect::PassToClang: options_.clangArguments.push_back(flag.name.str()); break;
      case Effect::Unoptimized: options_.optimize = false; break;
      case Effect::ArgInfo: options_.offersArgInfo = true; break;
      case Effect::FlushDenormals: options_.flushesDenormals = true; break;
      case Effect::WarningsAreErrors: options_.warningsAreErrors = true; break;
      case Effect::CreateLibrary: options_.createLibrary = true; break;
      case Effect::EnableLinkOptions: options_.enableLinkOptions = true; break;
    }
    return llvm::Error::success();
  }

  llvm::Error parseWithValue(llvm::StringRef word) {
    const llvm::StringRef name = word.take_front(2);
    llvm::StringRef value = word.drop_front(2);
    if (value.empty()) {
      if (words_.empty())
        return llvm::createStringError("'" + name + "' needs " + (name == "-I" ? "a directory" : "a macro name"));
      value = words_.consume_front();
    }
    options_.clangArguments.push_back(name.str());
    options_.clangArguments.push_back(value.str());
    return llvm::Error::success();
  }

  llvm::Error parseStandard(llvm::StringRef value) {
    options_.standard = value.upper();
    if (llvm::is_contained(kStandards, options_.standard)) return llvm::Error::success();
    return llvm::createStringError("'-cl-std=" + value +
                                   "' names no standard; use CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1");
  }

  bool linking_;
  llvm::ArrayRef<std::string> words_;
  BuildOptions options_;
};

llvm::Expected<BuildOptions> parse(BuildStep step, std::string_view text, Apostrophes apostrophes) {
  std::vector<std::string> words;
  if (llvm::Error error = splitOptionWords(text, apostrophes).moveInto(words)) return error;
  return OptionParser(step, words).parse();
}

}  // namespace

llvm::Expected<BuildOptions> parseBuildOptions(BuildStep step, std::string_view text) {
  return parse(step, text, Apostrophes::ByContext);
}

llvm::Expected<std::string> toStoredOptions(std::string_view text) {
  std::vector<std::string> words;
  if (llvm::Error error = splitOptionWords(text, Apostrophes::ByContext).moveInto(words)) return error;
  std::ostringstream stored;
  for (const std::string& word : words) stored << (&word == words.data() ? "" : " ") << std::quoted(word);
  return stored.str();
}

llvm::Expected<BuildOptions> parseStoredOptions(std::string_view stored) {
  return parse(BuildStep::Compile, stored, Apostrophes::AlwaysQuote);
}

}  // namespace weft
