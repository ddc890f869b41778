#include "tools/trace/tracer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "abi/requests.hpp"
#include "abi/source_lines.hpp"
#include "core/log.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::trace {
namespace {

using Json = nlohmann::json;

// Launches go on tracks of their own, numbered above any thread's id: one may start and end on different threads.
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

  // The lowest track that no running launch is on.
  int64_t takeTrack() {
    const std::lock_guard lock(mutex_);
    const size_t index = std::find(busy_.begin(), busy_.end(), false) - busy_.begin();
    const int64_t track = kFirstLaunchTrack + index;
    if (index == busy_.size()) {
      busy_.emplace_back();
      add(Json{{"ph", "M"}, {"name", "thread_name"}, {"tid", track}, {"args", Json{{"name", "Launches"}}}});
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

class TracedLaunch final : public WrappedCommand {
 public:
  TracedLaunch(std::unique_ptr<Command> launch, const Digest& digest, const KernelInfo& kernel, const NDRange& range)
      : WrappedCommand(std::move(launch)), digest_(digest), kernel_(kernel), range_(range) {}
  ~TracedLaunch() override {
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
    const auto used = [&](const Size3& size) { return std::vector(size.begin(), size.begin() + range_.dimensions); };
    Json details{{"program", programId(digest_)}, {"global_size", used(range_.globalSize)}};
    if (range_.localSize[0] != 0) details["local_size"] = used(range_.localSize);
    addSpan("launch", kernel_.name, track_, start_, end, std::move(details));
  }

 private:
  Digest digest_;
  const KernelInfo& kernel_;
  NDRange range_;
  int64_t track_ = 0;
  Clock::time_point start_;
};

class Tracer final : public Observer {
 public:
  void programBuilt(Clock::time_point requested, bool wasCached) override {
    addSpan("build", "Build a program", gettid(), requested, Clock::now(), {{"cached", wasCached}});
  }

  void adjustVariantRequest(VariantRequest& request, const ProgramContents& /*program*/) override {
    request.findsScatteredLines = true;
  }

  void variantLoaded(const LoadedVariant& variant) override {
    const Clock::time_point end = Clock::now();
    const std::string& kernel = variant.request.kernel.name;
    Json remarks = Json::array();
    for (const ScatteredLine& place : variant.compiled.scattered)
      remarks.push_back({{"kind", place.stores ? "scatter" : "gather"},
                         {"file", place.file},
                         {"line", place.line},
                         {"source", quoteLine(variant.program, place.file, place.line)}});
    addSpan("compile", "Compile " + kernel, gettid(), variant.requested, end,
            {{"program", programId(variant.program.compiled.digest)},
             {"kernel", kernel},
             {"width", variant.compiled.traits.width},
             {"narrow_reason", variant.compiled.traits.narrowReason},
             {"remarks", std::move(remarks)}});
  }

  void wrapLaunch(CommandSlot command, const LaunchDetails& launch) override {
    command =
        std::make_unique<TracedLaunch>(std::move(command), launch.program.compiled.digest, launch.kernel, launch.range);
  }
};

}  // namespace

std::unique_ptr<Observer> makeTracerIfAsked() {
  return settings().profileFile.empty() ? nullptr : std::make_unique<Tracer>();
}

}  // namespace weft::trace
