// weft-ulp: reports each math built-in's worst error.
#include <getopt.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <set>
#include <stdexcept>

#include "measure.hpp"
#include "samples.hpp"

namespace weft::test {
namespace {

constexpr const char* kUsage = R"(Usage: weft-ulp [OPTION...] [FUNCTION...]
Reports the worst error of each math built-in, or of those named, on the first OpenCL platform.
Exits with 1 if one is over its bound. A bound marked * is Weft's own: the specification sets none.

  --samples N   random arguments for each function, beside the edge cases (default 200000)
  --type TYPE   only float, or only double
  --all-floats  also try all 2^32 arguments of each one-argument float function: minutes for each
  --digest      add a hash of all results, to compare widths or builds
)";

constexpr size_t kBatch = 1 << 16;

struct Options {
  size_t samples = 200'000;
  std::string type;
  bool allFloats = false;
  bool digest = false;
  bool help = false;
  std::set<std::string> names;
};

size_t parseCount(const char* text) {
  size_t count = 0;
  const char* end = text + std::strlen(text);
  if (const auto parsed = std::from_chars(text, end, count); parsed.ec != std::errc() || parsed.ptr != end)
    throw std::invalid_argument(std::string("--samples takes a whole number, not '") + text + "'");
  return count;
}

Options parse(int argc, char** argv) {
  const option known[] = {{"samples", required_argument, nullptr, 's'}, {"type", required_argument, nullptr, 't'},
                          {"all-floats", no_argument, nullptr, 'a'},    {"digest", no_argument, nullptr, 'd'},
                          {"help", no_argument, nullptr, 'h'},          {}};
  Options options;
  for (int letter = 0; (letter = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
    switch (letter) {
      case 's': options.samples = parseCount(optarg); break;
      case 't': options.type = optarg; break;
      case 'a': options.allFloats = true; break;
      case 'd': options.digest = true; break;
      case 'h': options.help = true; break;
      default: throw std::invalid_argument("--help lists the options");
    }
  }
  if (!options.type.empty() && options.type != "float" && options.type != "double")
    throw std::invalid_argument("--type takes float or double, not '" + options.type + "'");
  options.names.insert(argv + optind, argv + argc);
  for (const std::string& name : options.names) {
    const auto isNamed = [&](const auto& function) { return function.name == name; };
    if (options.type == "double" ? std::ranges::none_of(functions<double>(), isNamed)
                                 : std::ranges::none_of(functions<float>(), isNamed))
      throw std::invalid_argument("there is no " + options.type + (options.type.empty() ? "" : " ") + "function '" +
                                  name + "'; a run without names lists them all");
  }
  return options;
}

void measureAllFloats(MathKernels<float>& kernels, const Function<float>& function, Accuracy<float>& accuracy) {
  std::vector<Arguments<float>> batch(kBatch);
  for (uint64_t first = 0; first <= UINT32_MAX; first += kBatch) {
    for (size_t i = 0; i < kBatch; ++i) batch[i].x = std::bit_cast<float>(static_cast<uint32_t>(first + i));
    kernels.measure(function, batch, accuracy);
  }
}

// Returns whether every function is within its bound.
template <class Real>
bool report(const Options& options) {
  if (!options.type.empty() && options.type != kTypeName<Real>) return true;
  std::vector<std::pair<const Function<Real>*, Accuracy<Real>>> rows;
  for (const Function<Real>& function : functions<Real>())
    if (options.names.empty() || options.names.contains(function.name)) rows.emplace_back(&function, Accuracy<Real>());

  MathKernels<Real> kernels;
  const auto measureEach = [&](const std::vector<Arguments<Real>>& arguments) {
    for (auto& [function, accuracy] : rows) kernels.measure(*function, arguments, accuracy);
  };
  measureEach(edgeArguments<Real>());
  for (size_t done = 0; done < options.samples; done += kBatch)
    measureEach(randomArguments<Real>(std::min(kBatch, options.samples - done), done));

  bool allWithin = true;
  for (auto& [function, accuracy] : rows) {
    if constexpr (std::is_same_v<Real, float>)
      if (options.allFloats && function->takes == Takes::kX) measureAllFloats(kernels, *function, accuracy);
    const bool within = accuracy.worstUlp <= function->bound;
    allWithin &= within;
    std::printf("%-16s %-6s %9.2f %6g%s %-4s", function->name.c_str(), kTypeName<Real>, accuracy.worstUlp,
                function->bound, function->ownDomain ? "*" : " ", within ? "ok" : "OVER");
    if (options.digest) std::printf(" %016zx", accuracy.digest);
    std::printf(" %s\n", accuracy.worstUlp > 0 ? accuracy.worstCall(*function).c_str() : "");
    std::fflush(stdout);
  }
  return allWithin;
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) try {
  using namespace weft::test;
  const Options options = parse(argc, argv);
  if (options.help) {
    std::fputs(kUsage, stdout);
    return 0;
  }
  std::printf("%-16s %-6s %9s %6s\n", "function", "type", "worst ULP", "bound");
  const bool floatsWithin = report<float>(options);
  return report<double>(options) && floatsWithin ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft-ulp: %s\n", error.what());
  return 2;
}
