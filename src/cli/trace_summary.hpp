// Adds up the events that the library appends to WEFT_PROFILE.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace weft::cli {

struct ShownLine {
  std::string file;
  int64_t line = 0;
  std::string source;

  auto operator<=>(const ShownLine&) const = default;
};

struct Remark {
  ShownLine place;
  std::string kind;  // such as "gather"

  auto operator<=>(const Remark&) const = default;
};

struct TransferSummary {
  size_t count = 0;
  double bytes = 0;
  double time = 0;
};

// Times are in milliseconds.
struct KernelSummary {
  std::string name;
  std::string program;
  size_t launches = 0;
  double runTime = 0;
  double compileTime = 0;
  std::set<int64_t> widths;  // of its variants
  std::set<std::string> narrowReasons;
  std::set<Remark> remarks;
  std::map<std::string, ShownLine> lines;  // by the key that samples have
  std::map<std::string, uint64_t> samples;
  std::map<std::string, std::map<std::string, double>> costs;  // by line, and by the trace's name for each
};

struct TraceSummary {
  // Returns the event on the line, or nothing if there is no whole one.
  std::string_view add(std::string_view line);

  std::map<std::pair<std::string, std::string>, KernelSummary> kernels;  // by name and program
  std::map<std::string, TransferSummary> transfers;
  size_t builds = 0;
  size_t cachedBuilds = 0;
  double buildTime = 0;
};

}  // namespace weft::cli
