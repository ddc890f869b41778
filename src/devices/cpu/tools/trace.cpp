#include "devices/cpu/tools/trace.hpp"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "core/log.hpp"
#include "core/plain_locale.hpp"
#include "core/wrapped_command.hpp"
#include "devices/cpu/frontend/source_lines.hpp"
#include "devices/cpu/lowering/compiled_variant.hpp"

namespace weft::cpu {
namespace {

namespace json = llvm::json;

// Launches go on tracks of their own, numbered above any thread's id: one may start and end on different threads.
constexpr int64_t kFirstLaunchTrack = 1 << 23;
constexpr size_t kMaxQuotedBytes = 200;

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
  void add(json::Object event) {
    event["pid"] = getpid();
    const PlainLocale locale;
    std::string line;
    llvm::raw_string_ostream(line) << json::Value(std::move(event)) << ",\n";
    append(line);
  }

  // The lowest track that no running launch is on.
  int64_t takeTrack() {
    const std::lock_guard lock(mutex_);
    const size_t index = std::find(busy_.begin(), busy_.end(), false) - busy_.begin();
    const int64_t track = kFirstLaunchTrack + index;
    if (index == busy_.size()) {
      busy_.emplace_back();
      add(json::Object{
          {"ph", "M"}, {"name", "thread_name"}, {"tid", track}, {"args", json::Object{{"name", "Launches"}}}});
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
  static TraceFile& file = *new TraceFile;
  return file;
}

json::Value text(llvm::StringRef bytes) { return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes); }
std::string programId(const Digest& digest) { return llvm::utohexstr(digest[0] >> 32, /*LowerCase=*/true, 8); }
double microseconds(TraceClock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

void addSpan(const char* category, llvm::StringRef name, int64_t track, TraceClock::time_point start,
             TraceClock::time_point end, json::Object details) {
  traceFile().add(json::Object{{"ph", "X"},
                               {"cat", category},
                               {"name", text(name)},
                               {"tid", track},
                               {"ts", microseconds(start.time_since_epoch())},
                               {"dur", microseconds(end - start)},
                               {"args", std::move(details)}});
}

// Empty if there is no telling: the units of a linked program all have the same name.
std::string quote(const ProgramContents& program, const ScatteredLine& place) {
  std::string found;
  for (const Unit& unit : program.units) {
    const std::string line = sourceLine(unit, place.file, place.line);
    if (found.empty()) found = line;
    if (!line.empty() && line != found) return {};
  }
  return llvm::StringRef(found).trim().take_front(kMaxQuotedBytes).str();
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
    start_ = TraceClock::now();
    return WrappedCommand::prepare(workers);
  }

  void finish() override {
    WrappedCommand::finish();
    const TraceClock::time_point end = TraceClock::now();
    const auto used = [&](const Size3& size) { return json::Array(std::span(size).first(range_.dimensions)); };
    json::Object details{{"program", programId(digest_)}, {"global_size", used(range_.globalSize)}};
    if (range_.localSize[0] != 0) details["local_size"] = used(range_.localSize);
    addSpan("launch", kernel_.name, track_, start_, end, std::move(details));
  }

 private:
  Digest digest_;
  const KernelInfo& kernel_;
  NDRange range_;
  int64_t track_ = 0;
  TraceClock::time_point start_;
};

}  // namespace

void traceBuild(TraceClock::time_point start, bool cached) {
  if (isTracing())
    addSpan("build", "Build a program", gettid(), start, TraceClock::now(), json::Object{{"cached", cached}});
}

void traceVariant(TraceClock::time_point start, const ProgramContents& program, const Digest& digest,
                  const KernelInfo& kernel, const CompiledVariant& variant) {
  if (!isTracing()) return;
  const TraceClock::time_point end = TraceClock::now();
  json::Array remarks;
  for (const ScatteredLine& place : variant.scattered)
    remarks.push_back(json::Object{{"kind", place.stores ? "scatter" : "gather"},
                                   {"file", text(place.file)},
                                   {"line", place.line},
                                   {"source", text(quote(program, place))}});
  addSpan("compile", "Compile " + kernel.name, gettid(), start, end,
          json::Object{{"program", programId(digest)},
                       {"kernel", text(kernel.name)},
                       {"width", variant.lowered.width},
                       {"narrow_reason", text(variant.lowered.narrowReason)},
                       {"remarks", std::move(remarks)}});
}

std::unique_ptr<Command> traceLaunch(std::unique_ptr<Command> launch, const Digest& digest, const KernelInfo& kernel,
                                     const NDRange& range) {
  return std::make_unique<TracedLaunch>(std::move(launch), digest, kernel, range);
}

}  // namespace weft::cpu
