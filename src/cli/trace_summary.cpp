#include "cli/trace_summary.hpp"

#include "cli/json.hpp"

namespace weft::cli {
namespace {

void addVariant(KernelSummary& kernel, const json::Object& details) {
  kernel.widths.insert(details.getInteger("width").value_or(1));
  if (const std::string reason = textAt(details, "narrow_reason"); !reason.empty()) kernel.narrowReasons.insert(reason);
  for (const json::Object* remark : objectsAt(details, "remarks"))
    kernel.remarks.insert({textAt(*remark, "file"), remark->getInteger("line").value_or(0), textAt(*remark, "kind"),
                           textAt(*remark, "source")});
}

}  // namespace

std::string_view TraceSummary::add(std::string_view line) {
  if (line.ends_with(',')) line.remove_suffix(1);
  const json::Object event = parseObject(line);
  const json::Object* details = event.getObject("args");
  if (!details) return {};

  const auto kernelCalled = [&](const std::string& name) -> KernelSummary& {
    const std::string program = textAt(*details, "program");
    return kernels.try_emplace({name, program}, KernelSummary{name, program}).first->second;
  };
  const double time = event.getNumber("dur").value_or(0) / 1000;
  if (const std::string category = textAt(event, "cat"); category == "launch") {
    KernelSummary& kernel = kernelCalled(textAt(event, "name"));
    ++kernel.launches;
    kernel.runTime += time;
  } else if (category == "compile") {
    KernelSummary& kernel = kernelCalled(textAt(*details, "kernel"));
    kernel.compileTime += time;
    addVariant(kernel, *details);
  } else if (category == "build") {
    ++builds;
    cachedBuilds += details->getBoolean("cached").value_or(false);
    buildTime += time;
  }
  return line;
}

}  // namespace weft::cli
