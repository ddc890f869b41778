#include "tools/trace/tracer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "abi/requests.hpp"
#include "abi/source_lines.hpp"
#include "core/log.hpp"
#include "core/transfer.hpp"
#include "support/system_names.hpp"
#include "tools/place.hpp"
#include "tools/supervise/supervisor.hpp"
#include "tools/trace/gpu_costs.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::trace {
namespace {

using Json = nlohmann::json;

// Commands go on tracks of their own, numbered above any thread's id: one may start and end on different threads.
constexpr int64_t kFirstLaunchTrack = 1 << 23;

class TraceFile {
 public:
  TraceFile() : descriptor_(open(settings().profileFile.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      giveUp();
      return;
    }
    flock(descriptor_, LOCK_EX);
    if (lseek(descriptor_, 0, SEEK_END) == 0) append("[\n");
    flock(descriptor_, LOCK_UN);
  }

  // Viewers take an array that ends in a comma and is never closed.
  void add(Json event) {
    event["pid"] = getpid();
    append(event.dump(-1, ' ', false, Json::error_handler_t::replace) + ",\n");
  }

  // The lowest track that no running command is on.
  int64_t takeTrack() {
    const std::lock_guard lock(mutex_);
    const size_t index = std::find(busy_.begin(), busy_.end(), false) - busy_.begin();
    const int64_t track = kFirstLaunchTrack + index;
    if (index == busy_.size()) {
      busy_.emplace_back();
      add(Json{{"ph", "M"}, {"name", "thread_name"}, {"tid", track}, {"args", Json{{"name", "Commands"}}}});
    }
    busy_[index] = true;
    return track;
  }

  void releaseTrack(int64_t track) {
    const std::lock_guard lock(mutex_);
    busy_[track - kFirstLaunchTrack] = false;
  }

 private:
  void append(std::string_view text) {
    if (!failed_ && write(descriptor_, text.data(), text.size()) != std::ssize(text)) giveUp();
  }

  void giveUp() {
    const std::string reason = std::generic_category().message(errno);
    if (!failed_.exchange(true)) logLine(concat("cannot write the trace ", settings().profileFile, ": ", reason));
  }

  int descriptor_;
  std::atomic<bool> failed_ = false;
  std::mutex mutex_;
  std::vector<bool> busy_;
};

TraceFile& traceFile() {
  static TraceFile file;
  return file;
}

std::string programId(const Digest& digest) { return shortName(digest).substr(0, 8); }
double microseconds(Clock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

std::string keyOf(const std::string& file, uint32_t line) { return concat(file, ':', line); }

void addSpan(const char* category, const std::string& name, int64_t track, Clock::time_point start,
             Clock::time_point end, Json details) {
  traceFile().add(Json{{"ph", "X"},
                       {"cat", category},
                       {"name", name},
                       {"tid", track},
                       {"ts", microseconds(start.time_since_epoch())},
                       {"dur", microseconds(end - start)},
                       {"args", std::move(details)}});
}

// A command's span, from its start to its end.
class Traced : public WrappedCommand {
 public:
  Traced(std::unique_ptr<Command> command, const char* category, std::string name, Json details)
      : WrappedCommand(std::move(command)), category_(category), name_(std::move(name)), details_(std::move(details)) {}
  ~Traced() override {
    if (track_ != 0) traceFile().releaseTrack(track_);
  }

  Workload prepare(unsigned workers) override {
    track_ = traceFile().takeTrack();
    start_ = Clock::now();
    return WrappedCommand::prepare(workers);
  }

  void finish() override {
    WrappedCommand::finish();
    const Clock::time_point end = Clock::now();
    addDetails(details_);
    addSpan(category_, name_, track_, start_, end, std::move(details_));
  }

 private:
  virtual void addDetails(Json& /*details*/) const {}

  const char* category_;
  std::string name_;
  Json details_;
  int64_t track_ = 0;
  Clock::time_point start_;
};

// Places are given by the names that the compiler has for them, and a variant's span says what to show for each.
class TracedLaunch final : public Traced {
 public:
  TracedLaunch(std::unique_ptr<Command> launch, const LaunchDetails& given)
      : Traced(std::move(launch), "launch", given.kernel.name, describe(given)),
        frames_(given.traits.lines.frames),
        traits_(given.traits) {}

 private:
  static Json describe(const LaunchDetails& launch) {
    const NDRange& range = launch.range;
    const auto used = [&](const Size3& size) { return std::vector(size.begin(), size.begin() + range.dimensions); };
    Json details{{"program", programId(launch.program.compiled.digest)}, {"global_size", used(range.globalSize)}};
    if (range.localSize[0] != 0) details["local_size"] = used(range.localSize);
    return details;
  }

  void addDetails(Json& details) const override {
    const std::vector<uint32_t> samples = supervise::samplesOf(this);
    std::map<std::string, uint64_t> byLine;
    for (size_t frame = 0; frame < samples.size(); ++frame)
      if (samples[frame] != 0)
        byLine[frame == 0 ? "" : keyOf(frames_[frame].file, frames_[frame].line)] += samples[frame];
    if (!byLine.empty()) details["samples"] = byLine;
    // Scalar code has no warps to count.
    if (const auto* costed = WrappedCommand::find<CostedLaunch>(this); costed && traits_.width == kWarpSize)
      details["costs"] = describeCosts(*costed);
  }

  Json describeCosts(const CostedLaunch& launch) const {
    std::map<std::string, Costs> byLine;
    for (const auto& [frame, costs] : launch.costs())
      byLine[keyOf(traits_.costs.frames[frame].file, traits_.costs.frames[frame].line)].add(costs);
    Json lines = Json::object();
    for (const auto& [key, costs] : byLine)
      if (costs.runs != 0)
        lines[key] = {{"warps", costs.runs},
                      {"active_lanes", costs.activeLanes},
                      {"global_requests", costs.globalRequests},
                      {"sectors", costs.sectors},
                      {"local_requests", costs.localRequests},
                      {"bank_conflicts", costs.bankConflicts}};
    return lines;
  }

  const std::vector<SourceFrame>& frames_;
  const VariantTraits& traits_;
};

Json describeLine(const ProgramContents& program, const SourceFrame& frame) {
  const Place place = placeOf(program, frame);
  return {{"file", place.file}, {"line", place.line}, {"source", quoteLine(program, frame.file, frame.line)}};
}

Json describeLines(const LoadedVariant& variant) {
  Json lines = Json::object();
  for (const auto* frames : {&variant.compiled.traits.lines.frames, &variant.compiled.traits.costs.frames})
    for (const SourceFrame& frame : *frames)
      if (const std::string key = keyOf(frame.file, frame.line); frame.line != 0 && !lines.contains(key))
        lines[key] = describeLine(variant.program, frame);
  return lines;
}

const char* nameOfCopy(const Strided& to, const Strided& from) {
  return to.owner && !from.owner ? "Write" : from.owner && !to.owner ? "Read" : "Copy";
}

Json describeBytes(const Size3& extent) { return {{"bytes", extent[0] * extent[1] * extent[2]}}; }

class Tracer final : public Observer {
 public:
  void programBuilt(const ProgramContents& /*program*/, Clock::time_point requested, bool wasCached) override {
    addSpan("build", "Build a program", threadId(), requested, Clock::now(), {{"cached", wasCached}});
  }

  void adjustProgramRequest(ProgramRequest& request) override {
    if (countsCosts_) request.warps = Warps::Everywhere;
  }

  void adjustVariantRequest(VariantRequest& request, const ProgramContents& /*program*/) override {
    request.findsScatteredLines = true;
    request.countsCosts = countsCosts_;
  }

  const void* findSymbol(std::string_view name) const override {
    return name == kCostSymbol ? costFunction() : nullptr;
  }

  void variantLoaded(const LoadedVariant& variant) override {
    const Clock::time_point end = Clock::now();
    const std::string& kernel = variant.request.kernel.name;
    Json remarks = Json::array();
    for (const ScatteredLine& place : variant.compiled.scattered) {
      remarks.push_back(describeLine(variant.program, {.file = place.file, .line = place.line}));
      remarks.back()["kind"] = concat(place.isOccasional ? "occasional " : "", place.stores ? "scatter" : "gather");
    }
    addSpan("compile", "Compile " + kernel, threadId(), variant.requested, end,
            {{"program", programId(variant.program.compiled.digest)},
             {"kernel", kernel},
             {"width", variant.compiled.traits.width},
             {"narrow_reason", variant.compiled.traits.narrowReason},
             {"remarks", std::move(remarks)},
             {"lines", describeLines(variant)}});
  }

  void wrapLaunch(CommandSlot command, const LaunchDetails& launch) override {
    if (countsCosts_) command = std::make_unique<CostedLaunch>(std::move(command), launch.traits.costs);
    command = std::make_unique<TracedLaunch>(std::move(command), launch);
  }

  void wrapCopy(CommandSlot copy, const Strided& to, const Strided& from, const Size3& extent) override {
    copy = std::make_unique<Traced>(std::move(copy), "copy", nameOfCopy(to, from), describeBytes(extent));
  }

  void wrapFill(CommandSlot fill, const Strided& /*to*/, const Size3& extent) override {
    fill = std::make_unique<Traced>(std::move(fill), "fill", "Fill", describeBytes(extent));
  }

 private:
  const bool countsCosts_ = settings().card != nullptr;
};

}  // namespace

std::unique_ptr<Observer> makeTracerIfAsked() {
  return settings().profileFile.empty() ? nullptr : std::make_unique<Tracer>();
}

}  // namespace weft::trace
