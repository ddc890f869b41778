#include "cli/trace_summary.hpp"

#include "cli/json.hpp"

namespace weft::cli {
namespace {

ShownLine lineOf(const Json& place) {
  return {textAt(place, "file"), place.value("line", int64_t{0}), textAt(place, "source")};
}

void addVariant(KernelSummary& kernel, const Json& details) {
  kernel.widths.insert(details.value("width", 1));
  if (const std::string reason = textAt(details, "narrow_reason"); !reason.empty()) kernel.narrowReasons.insert(reason);
  for (const Json& remark : arrayAt(details, "remarks"))
    kernel.remarks.insert({lineOf(remark), textAt(remark, "kind")});
  const Json lines = details.value("lines", Json::object());
  for (const auto& [key, line] : lines.items()) kernel.lines[key] = lineOf(line);
}

}  // namespace

std::string_view TraceSummary::add(std::string_view line) {
  if (line.ends_with(',')) line.remove_suffix(1);
  const Json event = parseObject(line);
  const auto details = event.find("args");
  if (details == event.end()) return {};

  const auto kernelCalled = [&](const std::string& name) -> KernelSummary& {
    const std::string program = textAt(*details, "program");
    return kernels.try_emplace({name, program}, KernelSummary{name, program}).first->second;
  };
  const double time = event.value("dur", 0.0) / 1000;
  if (const std::string category = textAt(event, "cat"); category == "launch") {
    KernelSummary& kernel = kernelCalled(textAt(event, "name"));
    ++kernel.launches;
    kernel.runTime += time;
    const Json samples = details->value("samples", Json::object());
    for (const auto& [key, count] : samples.items()) kernel.samples[key] += count.get<uint64_t>();
    const Json costs = details->value("costs", Json::object());
    for (const auto& [key, line] : costs.items())
      for (const auto& [name, count] : line.items()) kernel.costs[key][name] += count.get<double>();
  } else if (category == "copy" || category == "fill") {
    TransferSummary& transfer = transfers[textAt(event, "name")];
    ++transfer.count;
    transfer.bytes += details->value("bytes", 0.0);
    transfer.time += time;
  } else if (category == "compile") {
    KernelSummary& kernel = kernelCalled(textAt(*details, "kernel"));
    kernel.compileTime += time;
    addVariant(kernel, *details);
  } else if (category == "build") {
    ++builds;
    cachedBuilds += details->value("cached", false);
    buildTime += time;
  }
  return line;
}

}  // namespace weft::cli
